#include "core/crops/crop_sampler.h"

#include <format>
#include <numbers>

namespace limn {
namespace {

/// How many times finer or coarser than the study's a target spacing may be.
constexpr double kMaxResampling = 1000;

/// SplitMix64. The standard library's distributions differ between platforms, and its portable engines are
/// too slow to seed for each crop.
class Random {
public:
    Random(std::uint64_t seed, std::int64_t stream)
        : state_(mix(mix(seed) + static_cast<std::uint64_t>(stream))) {}

    /// In [0, 1).
    double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
    double within(double bound) { return (2 * fraction() - 1) * bound; }
    std::int64_t below(std::int64_t count) {
        return static_cast<std::int64_t>(next() % static_cast<std::uint64_t>(count));
    }

private:
    static std::uint64_t mix(std::uint64_t bits) {
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
        return bits ^ bits >> 31;
    }
    std::uint64_t next() { return mix(state_ += 0x9E3779B97F4A7C15U); }

    std::uint64_t state_;
};

using Axes = std::array<GridPoint, 3>;

void turn(Axes& axes, int about, double degrees) {
    // Rounding to float hides the last digits, in which maths libraries disagree.
    const double radians = degrees * std::numbers::pi / 180;
    const double sine = static_cast<float>(std::sin(radians)), cosine = static_cast<float>(std::cos(radians));
    const int u = (about + 1) % 3, v = (about + 2) % 3;
    for (GridPoint& axis : axes) {
        const GridPoint before = axis;
        axis[u] = cosine * before[u] - sine * before[v];
        axis[v] = sine * before[u] + cosine * before[v];
    }
}

/// The crop's axes, in lengths of themselves before augmentation.
Axes augmentedAxes(const CropSettings& settings, Random& random) {
    const double magnification = 1 + random.within(settings.zoom);
    Axes axes{};
    for (int axis = 0; axis < 3; ++axis) {
        const bool flipped = random.below(2) == 1 && settings.flips[axis];
        axes[axis][axis] = (flipped ? -1 : 1) / magnification;
    }
    for (int axis = 2; axis >= 0; --axis) turn(axes, axis, random.within(settings.rotation));
    return axes;
}

std::int64_t startOf(std::int64_t centre, std::int64_t size, std::int64_t length) {
    return size > length ? -((size - length) / 2)
                         : std::clamp<std::int64_t>(centre - size / 2, 0, length - size);
}

}  // namespace

CropSampler::CropSampler(CropRequest request, const std::stop_token& stop) : request_(std::move(request)) {
    request_.settings.validate();
    if (!request_.image || request_.image->size() != request_.labels.size()) {
        throw InputError("The labels do not lie on the study's grid", "Load the labels of this study");
    }
    layTargetGrid();
    if (request_.settings.labelRatios.empty()) {
        choosePositiveOrNegative(stop);
    } else {
        chooseByLabel(stop);
    }
}

void CropSampler::layTargetGrid() {
    gridSize_ = request_.image->size();
    if (!request_.settings.spacing) return;
    const Spacing own = request_.image->geometry().spacing(), target = *request_.settings.spacing;
    for (int axis = 0; axis < 3; ++axis) {
        const double step = target[axis] / own[axis];
        if (step > kMaxResampling || step < 1 / kMaxResampling) {
            throw InputError(
                std::format("The target spacing is {:g} mm where the study's is {:g} mm", target[axis],
                            own[axis]),
                std::format("Give millimetres, within a factor of {} of the study's", kMaxResampling));
        }
        // Files round their spacing, and such a difference is no reason to interpolate.
        if (std::abs(step - 1) < 1e-6) continue;
        // MONAI's Spacing rounds the extent. Here a last voxel that would lie outside the study is left off.
        const auto last = static_cast<double>(gridSize_[axis] - 1);
        gridSize_[axis] =
            std::llround(std::min(std::round(last / step), std::floor((last + 0.499) / step))) + 1;
        gridStep_[axis] = step;
    }
}

VoxelPool CropSampler::unlabelled(const std::stop_token& stop) const {
    const std::optional<double>& threshold = request_.settings.threshold;
    return threshold ? VoxelPool::unlabelledAbove(request_.labels, request_.image, *threshold, stop)
                     : VoxelPool::holding(request_.labels, kNoLabel);
}

std::string CropSampler::noUnlabelledVoxel() const {
    const std::optional<double>& threshold = request_.settings.threshold;
    return threshold ? std::format("No unlabelled voxel is above {}", *threshold) : "No voxel is unlabelled";
}

void CropSampler::offer(VoxelPool pool, bool positive, double ratio) {
    if (ratio == 0 || pool.size() == 0) return;
    choices_.push_back({std::move(pool), positive, ratio + (choices_.empty() ? 0 : choices_.back().end)});
}

void CropSampler::choosePositiveOrNegative(const std::stop_token& stop) {
    const CropSettings& settings = request_.settings;
    VoxelPool positives = VoxelPool::labelled(request_.labels), negatives = unlabelled(stop);
    const bool anyPositive = positives.size() > 0, anyNegative = negatives.size() > 0;
    if (!anyPositive && !anyNegative) {
        throw InputError(noUnlabelledVoxel() + ", and no voxel is labelled",
                         "Lower the threshold, or add labels");
    }
    if (!anyPositive && settings.positive > 0)
        warnings_.emplace_back("No voxel is labelled, so every crop is negative");
    if (!anyNegative && settings.negative > 0)
        warnings_.push_back(noUnlabelledVoxel() + ", so every crop is positive");
    offer(std::move(positives), true, anyNegative ? settings.positive : 1);
    offer(std::move(negatives), false, anyPositive ? settings.negative : 1);
}

void CropSampler::chooseByLabel(const std::stop_token& stop) {
    for (const auto& [label, ratio] : request_.settings.labelRatios) {
        if (ratio == 0) continue;
        VoxelPool pool = label == kNoLabel ? unlabelled(stop) : VoxelPool::holding(request_.labels, label);
        if (pool.size() == 0) {
            warnings_.push_back(
                (label == kNoLabel ? noUnlabelledVoxel() : std::format("No voxel has label {}", label)) +
                ", so that ratio is left out");
        }
        offer(std::move(pool), label != kNoLabel, ratio);
    }
    if (choices_.empty()) {
        throw InputError("None of the labels with a ratio above 0 has a voxel",
                         "Give a ratio to a label that the study has");
    }
}

CropPlacement CropSampler::place(std::int64_t number) const {
    const CropSettings& settings = request_.settings;
    Random random(settings.seed, number);
    const double drawn = random.fraction() * choices_.back().end;
    const Choice& choice =
        *std::ranges::upper_bound(choices_.begin(), choices_.end() - 1, drawn, {}, &Choice::end);
    CropPlacement crop{.number = number,
                       .centre = choice.pool.voxel(random.below(choice.pool.size())),
                       .positive = choice.positive,
                       .size = settings.size};

    for (int axis = 0; axis < 3; ++axis) {
        // On a finer grid, any of the voxels that the drawn one covers may be the centre.
        const double within = random.within(0.499) * (gridStep_[axis] < 1 ? 1 : 0);
        const std::int64_t centre =
            std::llround((GridPoint::of(crop.centre)[axis] + within) / gridStep_[axis]);
        crop.start[axis] = startOf(centre, crop.size[axis], gridSize_[axis]);
    }

    // The crop turns about its middle and in millimetres, so that thick slices do not shear it.
    const Spacing spacing = request_.image->geometry().spacing();
    Axes steps = augmentedAxes(settings, random);
    GridPoint origin;
    for (int axis = 0; axis < 3; ++axis) {
        const auto half = [&](int along) { return static_cast<double>(crop.size[along] - 1) / 2; };
        origin[axis] = (GridPoint::of(crop.start)[axis] + half(axis)) * gridStep_[axis];
        for (int along = 0; along < 3; ++along) {
            steps[along][axis] *= gridStep_[along] * (spacing[along] / spacing[axis]);
            origin[axis] -= half(along) * steps[along][axis];
        }
    }
    crop.map = makeCropMap(origin, steps);
    return crop;
}

}  // namespace limn
