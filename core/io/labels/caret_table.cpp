#include "core/io/labels/caret_table.h"

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>
#include <sstream>

#include "core/io/encoding.h"
#include "core/io/text.h"

namespace limn {
namespace {

constexpr std::pair<const char*, std::uint8_t Colour::*> kTones[] = {
    {"Red", &Colour::red}, {"Green", &Colour::green}, {"Blue", &Colour::blue}};

}  // namespace

std::optional<LabelSet> parseCaretTable(const std::string& xml) {
    pugi::xml_document document;
    if (!document.load_string(toUtf8(xml).c_str())) return std::nullopt;
    const pugi::xml_node table = document.find_node(
        [](const pugi::xml_node& node) { return std::string_view(node.name()) == "LabelTable"; });
    LabelSet labels;
    for (const pugi::xml_node& row : table.children("Label")) {
        const std::int64_t id =
            parseWhole(row.attribute("Key").as_string(row.attribute("Index").value())).value_or(0);
        if (id < 1 || id > kMaxLabel) continue;
        LabelInfo label = LabelInfo::standard(static_cast<Label>(id));
        if (const std::string name = singleLine(row.text().get()); !name.empty()) label.name = name;
        for (const auto& [key, tone] : kTones) {
            const double share = parseNumber(row.attribute(key).value()).value_or(-1);
            if (share >= 0 && share <= 1)
                label.colour.*tone = static_cast<std::uint8_t>(std::lround(255 * share));
        }
        labels.put(std::move(label));
    }
    return labels;
}

std::string formatCaretTable(const LabelSet& labels) {
    if (std::ranges::all_of(
            labels, [](const LabelInfo& label) { return label.name == LabelInfo::standard(label.id).name; }))
        return {};
    pugi::xml_document document;
    pugi::xml_node volume = document.append_child("CaretExtension").append_child("VolumeInformation");
    volume.append_attribute("Index") = 0;
    pugi::xml_node table = volume.append_child("LabelTable");
    for (const LabelInfo& label : labels) {
        pugi::xml_node row = table.append_child("Label");
        row.append_attribute("Key") = label.id;
        for (const auto& [key, tone] : kTones)
            row.append_attribute(key) = rounded(label.colour.*tone / 255.0);
        row.append_attribute("Alpha") = 1;
        row.text() = singleLine(label.name);
    }
    volume.append_child("VolumeType").text() = "Label";
    std::ostringstream text;
    document.save(text, "", pugi::format_raw);
    return text.str();
}

}  // namespace limn
