#include "core/learn/training/variation.h"

#include <algorithm>
#include <numbers>
#include <random>

#include "core/kernels/arithmetic.h"

namespace limn {
namespace {

class Dice {
public:
    explicit Dice(const Draw& draw) : random_(draw.seed), boldness_(draw.boldness) {}

    /// The strength of a variation, for the draw's boldness.
    double strength(double usual, double boldest) const { return std::lerp(usual, boldest, boldness_); }
    double between(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
    bool chance(double share) { return between(0, 1) < share; }
    float normal(double spread) { return static_cast<float>(spread * normal_(random_)); }
    std::uint32_t bits() { return random_(); }
    template <typename T>
    const T& oneOf(const std::vector<T>& items) {
        return items[random_() % items.size()];
    }

private:
    std::mt19937 random_;
    std::normal_distribution<double> normal_;
    double boldness_;
};

/// Random values at a few knots along each axis, and smooth between them.
Plane smoothNoise(const Size3& box, std::int64_t knots, double spread, Dice& dice) {
    const Size3 coarse{knots, knots, knots};
    Plane values(coarse.count()), plane(box.count()), line(knots);
    for (float& value : values) value = dice.normal(spread);
    const auto between = [&](int axis, std::int64_t at) {
        return Between::at(static_cast<float>(at * (knots - 1)) /
                               static_cast<float>(std::max<std::int64_t>(1, box[axis] - 1)),
                           knots);
    };
    std::vector<Between> across(box.x);
    for (std::int64_t x = 0; x < box.x; ++x) across[x] = between(0, x);
    auto out = plane.begin();
    forEachRow(Box::of(box), [&](const Index3& row) {
        for (std::int64_t x = 0; x < knots; ++x)
            line[x] = interpolateAcross(values, coarse, x, between(1, row.y), between(2, row.z));
        for (const Between& at : across) *out++ = at.mix(line[at.low], line[at.high]);
    });
    return plane;
}

void add(Plane& to, const Plane& values, float weight = 1) {
    for (std::size_t i = 0; i < to.size(); ++i) to[i] += weight * values[i];
}

GridPoint drawCentre(const Example& example, const Size3& box, Dice& dice) {
    constexpr double kNearLabels = 0.8;
    const bool near = !example.spots.empty() && dice.chance(kNearLabels);
    GridPoint centre = near ? GridPoint::of(dice.oneOf(dice.oneOf(example.spots))) : GridPoint{};
    for (int axis = 0; axis < 3; ++axis) {
        const auto low = static_cast<double>(example.finished.low[axis]),
                   size = static_cast<double>(example.finished.size()[axis]),
                   length = static_cast<double>(box[axis]);
        const double margin = 0.35 * std::min(length, size),
                     wanted =
                         near ? centre[axis] + length * dice.between(-0.3, 0.3) : low + dice.between(0, size);
        if (box[axis] == 1) {
            // Slices beyond a label's ends teach where it stops.
            if (!near || dice.chance(0.4)) centre[axis] = low + std::floor(dice.between(0, size));
            continue;
        }
        // A box has an even length, so that its cells are now the grid's.
        centre[axis] = std::floor(std::clamp(wanted, low + margin, low + size - margin)) - 0.5;
    }
    return centre;
}

/// Thick slices turn and bend in their own plane alone, but may turn far, as a heart's do.
Places drawPlaces(const Example& example, const Preparation& plan, bool mirrored, Dice& dice) {
    const std::optional<int> thick = plan.grid.thickAxis;
    const double strength = dice.chance(0.15) ? 0 : 1,
                 scale = dice.normal(plan.grid.flat ? dice.strength(0.18, 0.25) : 0.1);
    WorldVector angles, stretch;
    for (int axis = 0; axis < 3; ++axis) {
        if (!thick) angles[axis] = strength * dice.normal(0.13);
        if (axis == thick) angles[axis] = strength * dice.normal(dice.chance(0.6) ? 0.2 : 0.8);
        stretch[axis] = std::exp(strength * (scale + dice.normal(0.07)));
    }
    // Objects lie any way round, but a microscope blurs along one axis.
    if (plan.objects) {
        angles[thick.value_or(2)] = dice.between(-std::numbers::pi, std::numbers::pi);
        if (dice.chance(0.5)) stretch[thick.value_or(2)] *= -1;
    }
    if (mirrored) stretch[plan.grid.sideways] *= -1;
    Placement placement = Placement::turned(angles, stretch, example.source.grid.cell());
    placement.centre = drawCentre(example, plan.box, dice);
    Places places = placement.places(plan.box);
    const double bend = strength * dice.between(0, plan.grid.flat ? dice.strength(3, 5) : 1.5);
    for (int axis = 0; axis < 3 && bend > 0; ++axis) {
        if (axis == thick) {
            for (float& place : places[axis])
                place = static_cast<float>(static_cast<int>(place + 1024.5F) - 1024);
        } else {
            add(places[axis],
                smoothNoise(plan.box, 5, bend * std::ranges::min(plan.grid.cell) / plan.grid.cell[axis],
                            dice));
        }
    }
    return places;
}

/// A random curve of the grey values, which may reorder tissues that look nearly alike.
void bendGreys(std::span<Plane* const> planes, double spread, Dice& dice) {
    constexpr int kKnots = 9;
    std::array<float, kKnots> shifts{};
    for (float& shift : shifts) shift = dice.normal(spread);
    const auto middle = static_cast<float>(dice.between(3.5, 4.5));
    for (Plane* plane : planes) {
        for (float& value : *plane) {
            const Between at = Between::at(value + middle, kKnots);
            value += at.mix(shifts[at.low], shifts[at.high]);
        }
    }
}

/// The planes are one image's, with its neighbouring slices.
void varyImage(std::span<Plane* const> planes, const ImageScale& scale, const Preparation& plan,
               const Target& target, Dice& dice) {
    // A CT's values vary with the contrast agent and the dose, but far less than an MR's.
    const double strength = scale.calibrated ? 0.35 : dice.strength(1, 1.5);
    for (const Plane& share : target.shares) {
        if (plan.objects || share.empty() || !dice.chance(0.3)) continue;
        const float change = dice.normal(0.15 * strength);
        for (Plane* plane : planes) add(*plane, share, change);
    }
    if (dice.chance(0.7)) bendGreys(planes, 0.25 * strength, dice);
    const Plane uneven = smoothNoise(plan.box, 3, dice.strength(0.12, 0.15) * strength, dice);
    const float gain = std::exp(dice.normal(0.2)), shift = dice.normal(0.2 * strength),
                noise = static_cast<float>(dice.between(0, 0.25 * strength));
    for (Plane* plane : planes) {
        Plane& image = *plane;
        const std::uint32_t seed = dice.bits();
        for (std::uint32_t i = 0; i < image.size(); ++i) {
            std::uint32_t hash = (seed + i) * 0x9E3779B1U;
            hash = (hash ^ hash >> 15) * 0x85EBCA6BU;
            const float speck = static_cast<float>(static_cast<int>(hash ^ hash >> 13)) * 0x1p-31F;
            // Black lies about two widths below the centre, and an uneven gain leaves it black.
            image[i] = (image[i] + (image[i] + 2) * uneven[i]) * gain + shift + noise * speck;
        }
    }
}

/// As a smaller field of view would.
void cutOff(Plane& inside, const Size3& box, Dice& dice) {
    const int axis = static_cast<int>(dice.bits() % (box.z > 1 ? 3 : 2));
    const auto depth = static_cast<std::int64_t>(dice.between(0, 0.4) * static_cast<double>(box[axis]));
    Box lost = Box::of(box);
    (dice.chance(0.5) ? lost.high[axis] = depth : lost.low[axis] = box[axis] - depth);
    forEachRow(lost,
               [&](const Index3& row) { std::fill_n(&inside[box.offsetOf(row)], lost.size().x, 0.0F); });
}

Target targetOf(const Example& example, const Preparation& plan, const Places& places, bool mirrored) {
    Box touched;
    for (int axis = 0; axis < 3; ++axis) {
        const auto [least, greatest] = std::ranges::minmax(places[axis]);
        touched.low[axis] = std::llround(least) - 1;
        touched.high[axis] = std::llround(greatest) + 2;
    }
    Target target;
    auto label = plan.labels.begin();
    for (const Label output : plan.outputs()) {
        const Label id = output == kNoLabel ? kNoLabel : (mirrored ? label->mirrored : output);
        label += output == kNoLabel ? 0 : 1;
        const auto share = example.shares.find(id);
        target.shares.push_back(share != example.shares.end() && share->second.box.overlaps(touched)
                                    ? sampled(share->second, places)
                                    : Plane());
        target.unknown.emplace_back(example.unknown.contains(id) ? places[0].size() : 0, 1.0F);
    }
    return target;
}

/// A cell counts as far as it was labelled, and its shares are of that part.
void weighLabelledOnly(Target& target, const Plane& ignored) {
    constexpr float kLeastLabelled = 0.15F;
    for (std::size_t i = 0; i < ignored.size(); ++i) {
        const float labelled = 1 - ignored[i];
        target.weight[i] *= labelled > kLeastLabelled ? labelled : 0;
        for (Plane& share : target.shares) {
            if (!share.empty()) share[i] = std::min(1.0F, share[i] / std::max(labelled, kLeastLabelled));
        }
    }
}

TrainingBox cutFrom(const Example& example, const Preparation& plan, Dice& dice) {
    constexpr float kClear = 0.3F;
    const bool mirrored = plan.mirrors && dice.chance(0.5);
    const Places places = drawPlaces(example, plan, mirrored, dice);
    TrainingBox trainingBox{{example.source, plan, places, mirrored},
                            targetOf(example, plan, places, mirrored)};
    const double misplaced = (dice.chance(0.2) ? 3 : 1) * dice.strength(0.15, 1);
    for (Plane& positions : trainingBox.boxInput.positions)
        std::ranges::for_each(positions,
                              [shift = dice.normal(misplaced)](float& position) { position += shift; });
    trainingBox.target.weight = insideOf(example.finished, places);
    if (!example.ignored.values.empty())
        weighLabelledOnly(trainingBox.target, sampled(example.ignored, places));
    for (Plane& share : trainingBox.target.shares) {
        for (std::size_t i = 0; example.guessed && i < share.size(); ++i) {
            trainingBox.target.weight[i] *= std::abs(share[i] - 0.5F) > kClear ? 1.0F : 0.0F;
            share[i] = share[i] > 0.5F ? 1 : 0;
        }
    }
    return trainingBox;
}

std::vector<Plane*> planesOf(TrainingBox& trainingBox) {
    auto& [boxInput, target] = trainingBox;
    std::vector<Plane*> planes{&boxInput.inside, &target.weight};
    for (const std::span<Plane> some : std::initializer_list<std::span<Plane>>{
             boxInput.positions, boxInput.images, boxInput.neighbours, target.shares, target.unknown}) {
        for (Plane& plane : some) planes.push_back(&plane);
    }
    return planes;
}

/// Copies a part of one box into another, in which it starts at `corner`. An empty plane stands for zeros.
void paste(TrainingBox from, const Size3& fromBox, const Box& part, TrainingBox& to, const Size3& toBox,
           const Index3& corner) {
    const std::vector<Plane*> sources = planesOf(from), targets = planesOf(to);
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if (sources[i]->empty() && targets[i]->empty()) continue;
        sources[i]->resize(fromBox.count());
        targets[i]->resize(toBox.count());
        forEachRow(part, [&](const Index3& row) {
            std::copy_n(&(*sources[i])[fromBox.offsetOf(row)], part.size().x,
                        &(*targets[i])[toBox.offsetOf(row - part.low + corner)]);
        });
    }
}

// Pasting shows the structures of each case in the surroundings of the other, so that what the finished cases
// teach reaches the look of the rest (Bai et al., CVPR 2023).
TrainingBox drawOne(const Draw& draw, const Preparation& plan) {
    Dice dice(draw);
    TrainingBox trainingBox = cutFrom(*draw.outer, plan, dice);
    if (draw.inner != nullptr) {
        Box part;
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t spare = plan.box[axis] / (plan.grid.flat ? 3 : 4);
            part.low[axis] = std::int64_t{dice.bits()} % (spare + 1);
            part.high[axis] = part.low[axis] + plan.box[axis] - spare;
        }
        paste(cutFrom(*draw.inner, plan, dice), plan.box, part, trainingBox, plan.box, part.low);
    }
    BoxInput& boxInput = trainingBox.boxInput;
    for (std::size_t i = 0; i < plan.images.size(); ++i) {
        std::vector<Plane*> planes{&boxInput.images[i]};
        for (int side = 0; side < kNeighbours && plan.grid.flat; ++side)
            planes.push_back(&boxInput.neighbours[kNeighbours * i + side]);
        varyImage(planes, plan.images[i], plan, trainingBox.target, dice);
    }
    if (dice.chance(0.15)) cutOff(boxInput.inside, plan.box, dice);
    std::ranges::transform(trainingBox.target.weight, boxInput.inside, trainingBox.target.weight.begin(),
                           std::multiplies());
    return trainingBox;
}

}  // namespace

std::size_t drawsPerBox(const Preparation& plan) {
    return plan.grid.flat ? plan.box.z : 1;
}

TrainingBox drawTrainingBox(std::span<const Draw> draws, const Preparation& plan) {
    Preparation ofOne = plan;
    ofOne.box.z /= std::ssize(draws);
    TrainingBox trainingBox = drawOne(draws[0], ofOne);
    for (std::int64_t z = 1; z < std::ssize(draws); ++z)
        paste(drawOne(draws[z], ofOne), ofOne.box, Box::of(ofOne.box), trainingBox, plan.box, {0, 0, z});
    return trainingBox;
}

}  // namespace limn
