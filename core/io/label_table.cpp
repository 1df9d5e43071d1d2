#include "core/io/label_table.h"

#include <cmath>
#include <format>

#include "core/io/byte_stream.h"
#include "core/io/encoding.h"
#include "core/io/labels/csv_table.h"
#include "core/io/text.h"

namespace limn {
namespace {

/// `index R G B alpha visible meshVisible "name"`, or `index name R G B alpha`. The id may be 0.
std::optional<LabelInfo> parseRow(std::string_view row) {
    const std::size_t open = row.find('"'), close = row.rfind('"');
    std::vector<double> numbers = parseNumbers(row.substr(0, open));
    LabelInfo label;
    if (open < close && numbers.size() == 7) {
        label.name = row.substr(open + 1, close - open - 1);
        label.visible = numbers[5] != 0;
    } else {
        const std::vector<std::string_view> words = split(row);
        if (words.size() < 6) return std::nullopt;
        const std::string_view colour(words.end()[-4].begin(), row.end());
        numbers = parseNumbers(std::string(words[0]) + ' ' + std::string(colour));
        label.name = trimmed(std::string_view(words[1].begin(), colour.begin()));
        std::ranges::replace(label.name, '_', ' ');
        // Numbers alone are an ITK-SNAP row that has lost its name.
        if (numbers.size() != 5 || (words.size() > 6 && !parseNumbers(row).empty())) return std::nullopt;
    }
    for (std::size_t i = 0; i < 4; ++i) {
        if (numbers[i] < 0 || numbers[i] > (i == 0 ? kMaxLabel : 255) || numbers[i] != std::floor(numbers[i]))
            return std::nullopt;
    }
    label.id = static_cast<Label>(numbers[0]);
    label.colour = {static_cast<std::uint8_t>(numbers[1]), static_cast<std::uint8_t>(numbers[2]),
                    static_cast<std::uint8_t>(numbers[3])};
    return label;
}

}  // namespace

LabelSet readLabelTable(const std::filesystem::path& file) {
    return parseLabelTable(readText(file), file);
}

LabelSet parseLabelTable(std::string_view text, const std::filesystem::path& file) {
    constexpr const char* kRemedy =
        "Write rows as ITK-SNAP does (1 255 0 0 1 1 1 \"liver\") or as Slicer does (1 liver 255 0 0 255), "
        "with ids up to 65534 and colours up to 255, or give a CSV the header "
        "LabelValue,Name,Color_R,Color_G,Color_B";
    const std::string rows = toUtf8(text);
    if (std::optional<LabelSet> labels = parseCsvTable(rows, file)) return std::move(*labels);
    LabelSet labels;
    bool anyRow = false;
    int line = 1;
    for (std::size_t begin = 0; begin < rows.size(); ++line) {
        const std::size_t end = std::min(rows.find_first_of("\r\n", begin), rows.size());
        const std::string_view row = trimmed(std::string_view(rows).substr(begin, end - begin));
        begin = end + (rows.compare(end, 2, "\r\n") == 0 ? 2 : 1);
        const std::vector<std::string_view> cells = split(row, " \t,;\"");
        if (cells.empty() || (row.starts_with('#') && !isSpreadsheetError(cells[0]))) continue;
        if (const auto cell = std::ranges::find_if(cells, isSpreadsheetError); cell != cells.end())
            throw InputError(file, std::format("Line {} has {} in place of a value", line, *cell),
                             "Write the value there");
        std::optional<LabelInfo> label = parseRow(row);
        if (!label)
            throw InputError(
                file, std::format("Line {} describes no label: \"{}\"", line, singleLine(row.substr(0, 60))),
                kRemedy);
        anyRow = true;
        if (label->id == kNoLabel) continue;
        if (labels.contains(label->id))
            throw InputError(file, std::format("Line {} repeats the id {}", line, label->id),
                             "Give each id one row");
        if (label->name.empty()) label->name = LabelInfo::standard(label->id).name;
        labels.put(std::move(*label));
    }
    if (!anyRow) throw InputError(file, "The table lists no labels", kRemedy);
    return labels;
}

std::string formatLabelTable(const LabelSet& labels, LabelTableFormat format) {
    if (format == LabelTableFormat::SlicerCsv) return formatCsvTable(labels);
    // ITK-SNAP knows its files by their second line, spelled exactly so.
    std::string text =
        format == LabelTableFormat::ItkSnap
            ? "################################################\n# ITK-SnAP Label Description File\n"
              "# index R G B alpha visible meshVisible \"name\"\n0 0 0 0 0 0 0 \"Clear Label\"\n"
            : "# Color table file\n# index name R G B A\n0 Background 0 0 0 0\n";
    for (const LabelInfo& label : labels) {
        std::string name = singleLine(label.name);
        if (name.empty()) name = LabelInfo::standard(label.id).name;
        const std::string colour =
            std::format("{} {} {}", label.colour.red, label.colour.green, label.colour.blue);
        if (format == LabelTableFormat::ItkSnap) {
            std::ranges::replace(name, '"', '\'');
            text += std::format("{0} {1} 1 {2:d} {2:d} \"{3}\"\n", label.id, colour, label.visible, name);
        } else {
            std::ranges::replace(name, ' ', '_');
            text += std::format("{} {} {} 255\n", label.id, name, colour);
        }
    }
    return text;
}

}  // namespace limn
