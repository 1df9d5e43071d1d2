#include <format>
#include <limits>

#include "core/io/labels/csv_table.h"
#include "core/io/labels/summaries.h"
#include "core/io/text.h"
#include "core/volume/running_values.h"

namespace limn {
namespace {

std::string valueCells(const RunningValues& values) {
    if (values.count == 0) return ",,,";
    return std::format("{:.9g},{:.9g},{:.9g},{:.9g}", values.mean, values.deviation(), values.least,
                       values.most);
}

void measure(const Image& image, const LabelVolume& labels, std::vector<RunningValues>& intensities,
             const Progress& progress) {
    for (std::int64_t number = 0; number < labels.brickCount(); ++number) {
        if (!labels.brick(number)) continue;
        progress.report(static_cast<double>(number) / static_cast<double>(labels.brickCount()));
        const Box box = labels.brickBox(number);
        const std::vector<Label> ids = labels.read(box);
        image.visit([&](auto values) {
            forEachVoxel(box, [&](const Index3& at) {
                const Label id = ids[box.offsetOf(at)];
                if (id != kNoLabel) intensities[id].add(image.rescale()(values[image.size().offsetOf(at)]));
            });
        });
    }
}

}  // namespace

std::string statisticsTable(const Image& image, const LabelLayers& labels, const LabelSet& names,
                            const Progress& progress) {
    Census census = labels.census();
    std::vector<RunningValues> intensities(census.empty() ? 0 : census.rbegin()->first + 1);
    for (double done = 0; const LabelVolume& layer : labels) {
        measure(image, layer, intensities, progress.part(done / labels.count(), (done + 1) / labels.count()));
        ++done;
    }

    std::map<Label, std::string> rows;
    for (const LabelInfo& label : names) {
        const std::int64_t voxels = census[label.id].voxels;
        const double volume = static_cast<double>(voxels) * image.geometry().voxelVolume();
        rows[label.id] =
            std::format("{},{},{},{:.9g},{:.9g},{}\n", label.id, textCell(label.name), voxels, volume,
                        volume / 1000, valueCells(voxels > 0 ? intensities[label.id] : RunningValues{}));
    }
    std::string table = "id,name,voxels,volume_mm3,volume_ml,mean,sd,min,max\n";
    for (const auto& [id, row] : rows) table += row;
    return forSpreadsheets(table);
}

}  // namespace limn
