#include "core/cases/measurement_table.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/io/labels/csv_table.h"
#include "core/io/text.h"
#include "core/session/case_store.h"

namespace limn {
namespace {

std::string cellsOf(std::initializer_list<double> numbers) {
    std::string cells;
    for (const double number : numbers) cells += std::isfinite(number) ? std::format(",{:.9g}", number) : ",";
    return cells;
}

/// What an image's columns are named after. A lone image has none of its own, unless it has SUV.
std::string headingOf(const MeasurementTable& table, std::size_t image) {
    const MeasurementTable::Column& column = table.images[image];
    if (table.images.size() == 1) return column.suvFactor ? "suv" : "";
    return column.image + (column.suvFactor ? "_suv" : "");
}

std::string rowOf(const MeasurementTable& table, const Measurement& row,
                  const std::vector<std::string>& headings) {
    constexpr ValueSummary kNone{NAN, NAN, NAN, NAN};
    const bool empty = row.voxels == 0;
    const ValueSummary first = empty ? kNone : row.values.front();
    const double volume = static_cast<double>(row.voxels) * table.voxelVolume;
    std::string line = (table.caseName.empty() ? "" : textCell(table.caseName) + ',') +
                       std::to_string(row.id) + ',' + textCell(table.names.describe(row.id).name) + ',' +
                       std::to_string(row.voxels) +
                       cellsOf({volume, volume / 1000, first.mean, first.deviation, first.least,
                                first.greatest, row.part > 0 ? 1.0 * row.part : NAN}) +
                       (empty ? ",,,," : cellsOf({row.diameter, row.centre.x, row.centre.y, row.centre.z}));
    for (const std::string& heading : headings) {
        std::size_t image = 0;
        while (image < row.values.size() && headingOf(table, image) != heading) ++image;
        if (image == row.values.size()) {
            line += ",,";
            continue;
        }
        const double factor = table.images[image].suvFactor.value_or(1);
        line += cellsOf({row.values[image].mean * factor, row.values[image].greatest * factor});
    }
    return line + '\n';
}

}  // namespace

MeasurementTable MeasurementTable::of(const std::vector<CaseImage>& images, const LabelLayers& labels,
                                      LabelSet names, EachPart eachPart, const Progress& progress) {
    MeasurementTable table{.names = std::move(names),
                           .voxelVolume = images.at(0).voxels->geometry().voxelVolume()};
    std::vector<std::shared_ptr<const Image>> voxels;
    for (const CaseImage& image : images) {
        table.images.push_back({image.name(), image.suvFactor});
        voxels.push_back(image.voxels);
    }
    table.rows = measure(
        labels, voxels, [&](Label id) { return eachPart == EachPart::Yes && !table.names.isObject(id); },
        progress);
    return table;
}

std::string formatMeasurements(const std::vector<MeasurementTable>& cases) {
    std::vector<std::string> headings;
    for (const MeasurementTable& table : cases) {
        for (std::size_t image = 0; image < table.images.size(); ++image) {
            const std::string heading = headingOf(table, image);
            if (!heading.empty() && std::ranges::count(headings, heading) == 0) headings.push_back(heading);
        }
    }
    std::string text = cases.at(0).caseName.empty() ? "" : "case,";
    text +=
        "id,name,voxels,volume_mm3,volume_ml,mean,sd,min,max,object,diameter_mm,centre_l_mm,centre_p_mm,"
        "centre_s_mm";
    for (const std::string& heading : headings)
        text += ',' + textCell(heading + "_mean") + ',' + textCell(heading + "_max");
    text += '\n';
    for (const MeasurementTable& table : cases) {
        for (const Measurement& row : table.rows) text += rowOf(table, row, headings);
        const bool anyObject = std::ranges::any_of(
            table.rows, [&](const Measurement& row) { return table.names.isObject(row.id); });
        for (const LabelInfo& label : table.names) {
            if (!(label.objects && anyObject) &&
                !std::ranges::binary_search(table.rows, label.id, {}, &Measurement::id))
                text += rowOf(table, {label.id}, headings);
        }
    }
    return forSpreadsheets(text);
}

std::vector<MeasurementTable> measureList(const std::filesystem::path& folder, EachPart eachPart,
                                          Warnings& warnings, const Progress& progress) {
    const FolderLayout layout = FolderLayout::read(folder, {progress.stop});
    const CaseStore store(layout.folder, layout.regions);
    const std::vector<CaseMarks> marks = store.marksOf(layout.cases);
    const LabelSet names = store.labels().value_or(FolderLabels{layout.declaredLabels}).labels;
    std::vector<MeasurementTable> tables;
    std::vector<std::string> unlabelled, notDone, unscaled;
    for (std::size_t index = 0; index < marks.size(); ++index) {
        progress.report(static_cast<double>(index) / static_cast<double>(marks.size()));
        const CaseFiles& files = layout.cases[index];
        if (!marks[index].hasFinal && !marks[index].hasSavedWork && files.suppliedLabels.empty()) {
            unlabelled.push_back(files.name);
            continue;
        }
        try {
            LoadedStudy loaded = store.openStudyOf(files, {progress.stop});
            store.addWork(loaded, files, names, {progress.stop});
            if (loaded.prediction || (!loaded.result && !loaded.work.scribbles.allZero()))
                throw InputError("Its labels have not been worked out yet", "Open the case, and save it");
            tables.push_back(MeasurementTable::of(imagesOf(loaded.study, loaded.work),
                                                  loaded.result ? loaded.result->labels : loaded.work.labels,
                                                  loaded.work.labelSet, eachPart, {progress.stop}));
            tables.back().caseName = files.name;
            std::ranges::move(loaded.warnings, std::back_inserter(warnings));
            if (marks[index].unfinished || marks[index].flagged) notDone.push_back(files.name);
            if (!loaded.study.spacingKnown) unscaled.push_back(files.name);
        } catch (const InputError& error) {
            warnings.push_back(files.name + " is left out. " + error.what());
        }
    }
    if (tables.empty())
        throw InputError(folder, "No case has labels to measure",
                         "Finish a case, or put its labels in labels/final/ under its name");
    if (!unlabelled.empty())
        warnings.push_back("Left out, as they have no labels: " + someOf(unlabelled) + ".");
    if (!notDone.empty())
        warnings.push_back("Measured, although they are not done: " + someOf(notDone) + ".");
    if (!unscaled.empty())
        warnings.push_back("Sizes assume 1 mm, as the spacing is unknown: " + someOf(unscaled) + ".");
    return tables;
}

}  // namespace limn
