#include "core/learn/training/planning.h"

#include <algorithm>
#include <format>
#include <random>

#include "core/learn/clean_up.h"
#include "core/learn/sampling.h"

namespace limn {
namespace {

/// Each label's volume over the area of its voxels' outer faces, in millimetres: a ninth of a ball's
/// diameter.
std::map<Label, double> thicknessesOf(const LabelVolume& labels, const Geometry& grid) {
    constexpr std::int64_t kEdge = LabelVolume::kBrickEdge;
    const Spacing spacing = grid.spacing();
    std::map<Label, double> faces;
    std::vector<double> byCode(Brick::kLargestCode + 1);
    for (const std::int64_t number : labels.heldBricks()) {
        const Brick& brick = *labels.brick(number);
        const auto& codes = brick.codes;
        for (const auto& entry : brick.census) byCode[brick.codeOf(entry.first)] = faces[entry.first];
        for (std::int64_t axis = 0, stride = 1; axis < 3; ++axis, stride *= kEdge) {
            for (std::int64_t i = stride; i < std::ssize(codes); ++i) {
                if (codes[i] == codes[i - stride] || i / stride % kEdge == 0) continue;
                byCode[codes[i]] += 1 / spacing[axis];
                byCode[codes[i - stride]] += 1 / spacing[axis];
            }
        }
        for (const auto& entry : brick.census) faces[entry.first] = byCode[brick.codeOf(entry.first)];
    }
    std::map<Label, double> thicknesses;
    for (const auto& [id, extent] : labels.census())
        thicknesses[id] = static_cast<double>(extent.voxels) / std::max(faces[id], 1e-9);
    return thicknesses;
}

/// Those of the first case, so that oblique slices need no turning.
GridPlan axesOf(const Geometry& first) {
    GridPlan grid{.directions = Geometry::aligned({1, 1, 1}).steps()};
    const AxisOrder order = AxisOrder::nearest(first, grid);
    for (int axis = 0; axis < 3; ++axis) {
        grid.directions[axis] =
            first.steps()[order.axes[axis]].normalised() * (order.reversed[axis] ? -1 : 1);
        if (thickAxisOf(first.spacing()) == order.axes[axis]) grid.thickAxis = axis;
    }
    return grid;
}

Spacing noFinerThan(double cell, const Spacing& voxel) {
    return {std::max(cell, voxel[0]), std::max(cell, voxel[1]), std::max(cell, voxel[2])};
}

GridPlan gridFor(std::span<const TrainingCase> trainingCases) {
    GridPlan grid = axesOf(trainingCases[0].images[0].voxels->geometry());
    std::array<std::vector<double>, 3> spacings, fields;
    std::vector<double> extents;
    std::map<Label, std::vector<double>> thicknesses;
    for (const TrainingCase& trainingCase : trainingCases) {
        const Geometry& study = trainingCase.images[0].voxels->geometry();
        Box labelled;
        for (const auto& entry : trainingCase.labels.census()) labelled = labelled.united(entry.second.box);
        double extent = 0;
        for (int axis = 0; const int own : AxisOrder::nearest(study, grid).axes) {
            spacings[axis].push_back(study.spacing()[own]);
            fields[axis++].push_back(study.spacing()[own] * static_cast<double>(study.size()[own]));
            extent = std::max(extent, study.spacing()[own] * static_cast<double>(labelled.size()[own]));
        }
        if (extent > 0) extents.push_back(extent);
        for (const LabelVolume& layer : trainingCase.labels) {
            for (const auto& [id, thickness] : thicknessesOf(layer, study))
                thicknesses[id].push_back(thickness);
        }
    }
    const Spacing voxel{medianOf(spacings[0]), medianOf(spacings[1]), medianOf(spacings[2])},
        field{medianOf(fields[0]), medianOf(fields[1]), medianOf(fields[2])};
    const double extent = medianOf(extents);
    double thinnest = extent;
    for (const auto& entry : thicknesses) thinnest = std::min(thinnest, medianOf(entry.second));

    // Coarse cells let the network see far, and learn quickly. Thin labels need fine ones.
    double cell = std::min(std::clamp(0.5 * thinnest, extent / 80, extent / 48), 2 * thinnest);
    const auto cellsAt = [&](const Spacing& size) {
        return field[0] / size[0] * field[1] / size[1] * field[2] / size[2];
    };
    while (cellsAt(noFinerThan(cell, voxel)) > CaseGrid::kUsualMostCells) cell *= 1.03;
    grid.cell = noFinerThan(cell, voxel);
    grid.thickAxis = thickAxisOf(voxel);
    if (grid.thickAxis && voxel[*grid.thickAxis] < 1.3 * cell) grid.thickAxis.reset();
    grid.radius = std::ranges::max(field) / 2;
    return grid;
}

/// Some of the image's values inside each label.
void sampleLabels(const Image& image, const LabelVolume& labels,
                  std::map<Label, std::vector<float>>& samples) {
    constexpr int kTries = 20000;
    std::mt19937_64 random;
    for (const auto& [id, extent] : labels.census()) {
        std::vector<Index3> places;
        for (int i = 0; i < kTries; ++i) {
            const Index3 at = extent.box.indexAt(static_cast<std::int64_t>(random() % extent.box.count()));
            if (labels.at(at) == id) places.push_back(at);
        }
        for (const float value : valuesAt(image, places)) samples[id].push_back(value);
    }
}

ImageScale scaleFor(std::span<const TrainingCase> trainingCases, std::size_t number) {
    const auto isCt = [&](const TrainingCase& trainingCase) {
        const CaseImage& image = trainingCase.images[number];
        return image.modality.empty() ? Intensities(*image.voxels).lookLikeCt() : image.modality == "CT";
    };
    ImageScale scale{trainingCases[0].images[number].name(),
                     3 * std::ranges::count_if(trainingCases, isCt) > 2 * std::ssize(trainingCases)};
    if (!scale.calibrated) return scale;
    std::map<Label, std::vector<float>> samples;
    for (const TrainingCase& trainingCase : trainingCases) {
        for (const LabelVolume& layer : trainingCase.labels)
            sampleLabels(*trainingCase.images[number].voxels, layer, samples);
    }
    std::vector<double> centres, spreads;
    for (const auto& entry : samples) {
        const Intensities inside(entry.second);
        centres.push_back(inside.quantile(0.5));
        spreads.push_back(inside.quantile(0.75) - inside.quantile(0.25));
    }
    scale.calibrated = !samples.empty();
    if (!scale.calibrated) return scale;
    // In Hounsfield units: from a window for the brain to one for bone.
    constexpr double kNarrowest = 60, kWidest = 600;
    scale.centre = static_cast<float>(medianOf(centres));
    scale.width = static_cast<float>(std::clamp(4 * medianOf(spreads), kNarrowest, kWidest));
    return scale;
}

std::vector<ImageScale> scalesFor(std::span<const TrainingCase> trainingCases) {
    std::vector<ImageScale> scales(trainingCases[0].images.size());
    for (std::size_t number = 0; number < scales.size(); ++number)
        scales[number] = scaleFor(trainingCases, number);
    return scales;
}

/// Thick slices differ too much from their neighbours for a kernel to span them.
GridPlan flatIfThick(GridPlan grid) {
    if (!grid.thickAxis) return grid;
    const int shift = (*grid.thickAxis + 1) % 3;
    std::ranges::rotate(grid.cell, grid.cell.begin() + shift);
    std::ranges::rotate(grid.directions, grid.directions.begin() + shift);
    grid.sideways = (3 - shift) % 3;
    grid.thickAxis = 2;
    grid.flat = true;
    return grid;
}

LearnedLabel factsOf(const LabelInfo& info, std::span<const Example> examples) {
    std::vector<double> volumes;
    std::map<int, std::size_t> casesWithParts;
    for (const Example& example : examples) {
        const auto share = example.shares.find(info.id);
        if (share == example.shares.end()) continue;
        volumes.push_back(share->second.sum() * example.source.grid.cellVolume());
        ++casesWithParts[partsOf(share->second)];
    }
    // One case in five may differ.
    const auto [parts, cases] =
        *std::ranges::max_element(casesWithParts, {}, [](const auto& entry) { return entry.second; });
    const bool fixed = parts <= kMostFixedParts && (volumes.size() - cases) * 5 < volumes.size();
    return {{.id = info.id, .name = info.name, .colour = info.colour, .layer = info.layer},
            std::ranges::min(volumes),
            std::ranges::max(volumes),
            volumes.size() == examples.size(),
            fixed ? parts : 0,
            info.id};
}

}  // namespace

double medianOf(std::vector<double> values) {
    std::ranges::sort(values);
    return values.at(values.size() / 2);
}

Preparation planGrid(std::span<const TrainingCase> trainingCases) {
    return {scalesFor(trainingCases), flatIfThick(gridFor(trainingCases))};
}

Preparation planGridForObjects(std::span<const TrainingCase> trainingCases, const ObjectKind& kind) {
    constexpr double kCellsAcross = 12;
    Preparation plan{scalesFor(trainingCases), gridFor(trainingCases)};
    const Geometry& study = trainingCases[0].images[0].voxels->geometry();
    Spacing voxel;
    for (int axis = 0; const int own : AxisOrder::nearest(study, plan.grid).axes)
        voxel[axis++] = study.spacing()[own];
    // An object that lies in one slice is narrower than its volume says.
    const double thickest = std::ranges::max(voxel),
                 across = std::min(std::cbrt(kind.usualVolume), std::sqrt(kind.usualVolume / thickest));
    plan.grid.cell = noFinerThan(across / kCellsAcross, voxel);
    plan.grid.thickAxis = thickAxisOf(plan.grid.cell);
    // An object's place says nothing, so every cell is shown as the middle.
    plan.grid.radius *= 1e6;
    plan.grid = flatIfThick(plan.grid);
    plan.mirrors = true;
    plan.objects = kind;
    return plan;
}

void planLabels(Preparation& plan, std::span<const Example> examples, const LabelSet& names) {
    constexpr double kSmallestShare = 0.1;
    std::set<Label> ids;
    for (const Example& example : examples) {
        for (const auto& entry : example.shares) ids.insert(entry.first);
    }
    requireLearnable(ids.size());
    for (const Label id : ids) plan.labels.push_back(factsOf(names.describe(id), examples));
    for (LearnedLabel& label : plan.labels) {
        // A case may have any number of objects.
        if (plan.objects)
            label = {label.info,
                     kSmallestShare * plan.objects->usualVolume,
                     std::numeric_limits<float>::max(),
                     false,
                     0,
                     label.info.id};
    }
    std::ranges::stable_sort(plan.labels, {}, [](const LearnedLabel& label) { return label.info.layer; });

    for (std::size_t number = 0; ImageScale& image : plan.images) {
        image.leastProfile = image.greatestProfile = examples[0].source.profiles[number];
        for (const Example& example : examples) {
            for (std::size_t i = 0; const float level : example.source.profiles[number]) {
                image.leastProfile[i] = std::min(image.leastProfile[i], level);
                image.greatestProfile[i] = std::max(image.greatestProfile[i], level);
                ++i;
            }
        }
        ++number;
    }
}

void requireLearnable(std::size_t labels) {
    if (labels <= kMostLearnedLabels) return;
    throw InputError(std::format("The finished cases have {} labels, and Limn learns at most {}", labels,
                                 kMostLearnedLabels),
                     "Check that they are labels, and merge those of one kind");
}

Size3 planBox(const Preparation& plan, std::span<const Example> examples, std::int64_t mostCells) {
    constexpr double kSurroundings = 24;
    /// A flat box is a stack of slices from different places.
    constexpr std::int64_t kSlices = 4;
    const GridPlan& grid = plan.grid;
    const Size3 steps = plan.boxStep();
    Size3 box;
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<double> wanted;
        for (const Example& example : examples) {
            if (example.shares.empty()) continue;
            const double extent = static_cast<double>(example.labelled().size()[axis]) +
                                  kSurroundings * std::ranges::min(grid.cell) / grid.cell[axis];
            wanted.push_back(std::min(extent, static_cast<double>(example.finished.size()[axis])));
        }
        const std::int64_t step = steps[axis];
        box[axis] = step * std::max<std::int64_t>(
                               1, std::llround(medianOf(wanted) / static_cast<double>(step) + 0.2));
    }
    if (grid.flat) box.z = kSlices;
    while (box.count() > mostCells &&
           (box.x > steps.x || box.y > steps.y || (!grid.flat && box.z > steps.z))) {
        const auto length = [&](int axis) {
            return grid.flat && axis == 2 ? 0
                                          : static_cast<double>(box[axis] - steps[axis]) * grid.cell[axis];
        };
        const int longest = std::ranges::max({2, 1, 0}, {}, length);
        box[longest] -= steps[longest];
    }
    return box;
}

}  // namespace limn
