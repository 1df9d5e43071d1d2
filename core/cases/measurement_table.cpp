#include "core/cases/measurement_table.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/display/units.h"
#include "core/io/labels/csv_table.h"
#include "core/io/text.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

std::string cellsOf(std::initializer_list<double> numbers) {
    std::string cells;
    for (const double number : numbers) cells += std::isfinite(number) ? std::format(",{:.9g}", number) : ",";
    return cells;
}

/// What an image's columns are named after. Unless some case has several, an image has none of its own, but
/// for SUV and a dose.
std::string headingOf(const MeasurementTable& table, std::size_t image, bool anySeveral) {
    const MeasurementTable::Column& column = table.images[image];
    if (!anySeveral) return column.suvFactor ? "suv" : (column.isDose ? "dose" : "");
    return column.image + (column.suvFactor ? "_suv" : "");
}

/// Those beyond the ones that every table has.
struct Columns {
    explicit Columns(const std::vector<MeasurementTable>& cases)
        : listed(!cases.at(0).caseName.empty()),
          anySeveral(std::ranges::any_of(
              cases, [](const MeasurementTable& table) { return table.images.size() > 1; })) {
        for (const MeasurementTable& table : cases) {
            microscopic = microscopic || table.isMicroscopic;
            timed = timed || table.moment;
            for (std::size_t image = 0; image < table.images.size(); ++image) {
                const std::string heading = headingOf(table, image, anySeveral);
                if (heading.empty() || std::ranges::count(images, heading) > 0) continue;
                images.push_back(heading);
                if (table.images[image].suvFactor) pets.push_back(heading);
                if (table.images[image].isDose) doses.push_back(heading);
            }
        }
    }

    std::string header() const {
        std::string text = listed ? "case," : "";
        text +=
            "id,name,voxels,volume_mm3,volume_ml,mean,sd,min,max,object,diameter_mm,centre_l_mm,centre_p_mm,"
            "centre_s_mm";
        for (const std::string& image : images)
            text += ',' + textCell(image + "_mean") + ',' + textCell(image + "_max");
        for (const std::string& pet : pets)
            text += ',' + textCell(pet + "_peak") + ',' + textCell(pet.substr(0, pet.size() - 3) + "tlg_g");
        for (const std::string& dose : doses)
            text += ',' + textCell(dose + "_d95") + ',' + textCell(dose + "_covered");
        if (microscopic) text += ",volume_um3,diameter_um,centre_x_um,centre_y_um,centre_z_um";
        if (timed) text += ",frame,time_s,frame_state,largest_ml,smallest_ml,difference_ml,ejection_fraction";
        return text + (listed ? ",state\n" : "\n");
    }

    std::vector<std::string> images, pets, doses;
    bool listed, anySeveral, microscopic = false, timed = false;
};

constexpr ValueSummary kNoValues{NAN, NAN, NAN, NAN};

/// Of the image with that heading, as SUV if it has that.
ValueSummary valuesUnder(const std::string& heading, const MeasurementTable& table, const Measurement& row,
                         const Columns& columns) {
    for (std::size_t image = 0; image < row.values.size(); ++image) {
        if (headingOf(table, image, columns.anySeveral) == heading) return table.valuesOf(row, image);
    }
    return kNoValues;
}

std::string timeCellsOf(const MeasurementTable& table, const Measurement& row) {
    if (!table.moment) return ",,,,,,,";
    const auto& [point, seconds, state, curves] = *table.moment;
    const std::string when = cellsOf({point + 1.0, seconds}) + ',' + std::string(nameOf(state));
    const auto curve = curves->find(row.id);
    const auto extremes = curve == curves->end() ? std::nullopt : curve->second.extremes();
    if (!extremes) return when + ",,,,";
    const double largest = curve->second.volumes[extremes->first] / 1000,
                 smallest = curve->second.volumes[extremes->second] / 1000;
    return when + cellsOf({largest, smallest, largest - smallest, curve->second.ejectionFraction()});
}

std::map<Label, TimeCurve> curvesOf(const std::vector<MeasurementTable>& tables) {
    std::map<Label, TimeCurve> curves;
    const std::vector<double> none(tables.size(), NAN);
    for (std::size_t point = 0; point < tables.size(); ++point) {
        const MeasurementTable& table = tables[point];
        std::map<Label, double> voxels;
        for (const Measurement& row : table.rows) voxels[row.id] += static_cast<double>(row.voxels);
        for (const Measurement& row : table.rows) {
            TimeCurve& curve =
                curves.try_emplace(row.id, TimeCurve{none, {table.images.size(), none}}).first->second;
            if (table.hasSizes()) curve.volumes[point] = voxels[row.id] * table.voxelVolume;
            for (std::size_t image = 0; image < table.images.size(); ++image) {
                double& mean = curve.means[image][point];
                mean = (row.part > 1 ? mean : 0) +
                       table.valuesOf(row, image).mean * static_cast<double>(row.voxels) / voxels[row.id];
            }
        }
    }
    return curves;
}

std::string rowOf(const MeasurementTable& table, const Measurement& row, const Columns& columns) {
    const bool empty = row.voxels == 0 || !table.hasSizes();
    const ValueSummary first = row.voxels == 0 ? kNoValues : row.values.front();
    const double volume = table.hasSizes() ? static_cast<double>(row.voxels) * table.voxelVolume : NAN;
    const auto placeIn = [&](double unit) {
        return empty ? ",,,,"
                     : cellsOf({row.diameter / unit, row.centre.x / unit, row.centre.y / unit,
                                row.centre.z / unit});
    };
    std::string line = (columns.listed ? textCell(table.caseName) + ',' : "") + std::to_string(row.id) + ',' +
                       textCell(table.names.describe(row.id).name) + ',' +
                       (table.hasSizes() ? std::to_string(row.voxels) : "") +
                       cellsOf({volume, volume / 1000, first.mean, first.deviation, first.least,
                                first.greatest, row.part > 0 ? 1.0 * row.part : NAN}) +
                       placeIn(1);
    for (const std::string& image : columns.images) {
        const ValueSummary values = valuesUnder(image, table, row, columns);
        line += cellsOf({values.mean, values.greatest});
    }
    for (const std::string& pet : columns.pets) {
        const ValueSummary values = valuesUnder(pet, table, row, columns);
        line += cellsOf({values.peak, table.hasSizes() ? table.glycolysisOf(row, values) : NAN});
    }
    for (const std::string& dose : columns.doses) {
        const ValueSummary values = valuesUnder(dose, table, row, columns);
        line += cellsOf({values.d95, values.covered});
    }
    if (columns.microscopic) line += cellsOf({volume * 1e9}) + placeIn(1e-3);
    if (columns.timed) line += timeCellsOf(table, row);
    return line + (columns.listed ? ',' + std::string(table.state) : "") + '\n';
}

}  // namespace

std::optional<std::pair<int, int>> TimeCurve::extremes() const {
    std::vector<int> points;
    for (int point = 0; point < std::ssize(volumes); ++point) {
        if (!std::isnan(volumes[point])) points.push_back(point);
    }
    if (points.size() < 2) return std::nullopt;
    const auto volumeAt = [&](int point) { return volumes[point]; };
    return std::pair(std::ranges::max(points, {}, volumeAt), std::ranges::min(points, {}, volumeAt));
}

double TimeCurve::ejectionFraction() const {
    const auto points = extremes();
    return points ? 1 - volumes[points->second] / volumes[points->first] : NAN;
}

std::string_view nameOf(FrameState state) {
    return std::array<std::string_view, 3>{"empty", "carried", "drawn"}[static_cast<int>(state)];
}

std::vector<MeasurementTable> MeasurementTable::inTime(std::vector<CaseImage> images,
                                                       const LabelsInTime& frames, const TimeAxis& time,
                                                       const LabelSet& names, EachPart eachPart,
                                                       const Progress& progress) {
    if (frames.size() == 1) return {of(images, frames[0].voxels, names, eachPart, progress)};
    std::vector<int> labelled;
    for (int point = 0; point < std::ssize(frames); ++point) {
        if (!frames[point].voxels.allZero()) labelled.push_back(point);
    }
    std::vector<MeasurementTable> tables;
    for (int point = 0; point < std::ssize(frames); ++point) {
        progress.report(static_cast<double>(point) / static_cast<double>(frames.size()));
        for (CaseImage& image : images) image.showTimePoint(point);
        const int nearest = labelled.empty() ? point : std::ranges::min(labelled, {}, [&](int other) {
            return std::abs(other - point);
        });
        const FrameLabels& own = frames[point];
        tables.emplace_back(of(images, frames[nearest].voxels, names, eachPart, {progress.stop})).moment = {
            point, time.seconds.empty() ? NAN : time.seconds[point],
            own.voxels.allZero() ? FrameState::Empty
                                 : (own.carried ? FrameState::Carried : FrameState::Drawn)};
    }
    const auto curves = std::make_shared<const std::map<Label, TimeCurve>>(curvesOf(tables));
    for (MeasurementTable& table : tables) table.moment->curves = curves;
    return tables;
}

MeasurementTable MeasurementTable::of(const std::vector<CaseImage>& images, const LabelLayers& labels,
                                      LabelSet names, EachPart eachPart, const Progress& progress) {
    const Geometry& grid = images.at(0).voxels->geometry();
    MeasurementTable table{.names = std::move(names),
                           .voxelVolume = grid.voxelVolume(),
                           .isMicroscopic = unitFor(grid, true).millimetres < 1};
    for (const CaseImage& image : images)
        table.images.push_back({image.name(), image.suvFactor, image.isDose});
    const Label ignored = table.names.ignored();
    table.rows = measure(
        ignored == kNoLabel ? labels : renumbered(labels, {{ignored, kNoLabel}}), images,
        [&](Label id) { return eachPart == EachPart::Yes && !table.names.isObject(id); }, progress);
    table.names.remove(ignored);
    return table;
}

ValueSummary MeasurementTable::valuesOf(const Measurement& row, std::size_t image) const {
    const double factor = images.at(image).suvFactor.value_or(1);
    const auto& [mean, deviation, least, greatest, peak, d95, covered] = row.values.at(image);
    return {factor * mean, factor * deviation, factor * least, factor * greatest, factor * peak, d95,
            covered};
}

std::string formatMeasurements(const std::vector<MeasurementTable>& cases) {
    const Columns columns(cases);
    std::string text = columns.header();
    for (const MeasurementTable& table : cases) {
        std::vector<Measurement> rows = table.rows;
        const bool anyObject =
            std::ranges::any_of(rows, [&](const Measurement& row) { return table.names.isObject(row.id); });
        for (const LabelInfo& label : table.names) {
            if (!(label.objects && anyObject) &&
                !std::ranges::binary_search(table.rows, label.id, {}, &Measurement::id))
                rows.push_back({label.id});
        }
        std::ranges::stable_sort(rows, {}, &Measurement::id);
        for (const Measurement& row : rows) text += rowOf(table, row, columns);
    }
    return forSpreadsheets(text);
}

std::vector<MeasurementTable> measureList(ListReader& list, EachPart eachPart, OnlyDone onlyDone,
                                          Warnings& warnings, const Progress& progress) {
    std::vector<MeasurementTable> tables;
    std::vector<std::string> unlabelled, notDone, unscaled;
    for (std::size_t index = 0; index < list.size(); ++index) {
        progress.report(static_cast<double>(index) / static_cast<double>(list.size()));
        const std::string& name = list.layout().cases[index].name;
        const CaseRecord& record = list.recordOf(index);
        list.attempt(index, [&] {
            if (!record.labels() && !record.work) return unlabelled.push_back(name);
            if (!record.isFinished()) notDone.push_back(name);
            if (!record.isFinished() && onlyDone == OnlyDone::Yes) return;
            LoadedStudy loaded = list.readLabelled(index);
            for (MeasurementTable& table : MeasurementTable::inTime(
                     imagesOf(loaded.study, loaded.work), labelsInTime(loaded.work, loaded.work.labels),
                     loaded.study.time, loaded.work.labelSet, eachPart, {progress.stop})) {
                table.caseName = name;
                table.state = nameOf(record.state());
                tables.push_back(std::move(table));
            }
            for (const std::string& warning : loaded.warnings)
                warnings.push_back(warning.find(name) == std::string::npos ? singleLine(name) + ": " + warning
                                                                           : warning);
            if (!loaded.study.spacingKnown) unscaled.push_back(name);
        });
    }
    if (!unlabelled.empty())
        warnings.push_back("Left out, as they have no labels or only a proposal: " + someOf(unlabelled) +
                           ".");
    if (!notDone.empty())
        warnings.push_back((onlyDone == OnlyDone::Yes ? "Left out, as they are flagged or in progress: "
                                                      : "Measured, although they are not done: ") +
                           someOf(notDone) + ".");
    if (!unscaled.empty())
        warnings.push_back("Sizes assume 1 mm, as the spacing is unknown: " + someOf(unscaled) + ".");
    if (tables.empty())
        throw InputError(list.layout().folder, "No case has finished labels to measure",
                         "Finish a case, or put its labels in labels/final/ under its name");
    return tables;
}

}  // namespace limn
