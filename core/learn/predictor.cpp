#include "core/learn/predictor.h"

#include <algorithm>
#include <cstring>
#include <random>

#include "core/base/parallel.h"
#include "core/learn/box_cutter.h"
#include "core/learn/clean_up.h"
#include "core/learn/outputs.h"
#include "core/refine/network/loaded_layers.h"

namespace limn {
namespace {

/// The distance between tiles, as a share of their size.
constexpr double kStride = 0.75;
/// Further views stop once they have had this many tiles, or as many as the first view.
constexpr std::size_t kFurtherTiles = 64;
constexpr float kNegligible = 0.02F;
/// Added to the background's logit. The Dice loss leans towards the labels, which would come out too large.
constexpr float kBackgroundLead = 0.2F;

/// One box after another through the network.
class TileRunner {
public:
    TileRunner(Workspace& workspace, const Network& network, const Preparation& plan)
        : device_(workspace.device()),
          network_(network),
          plan_(plan),
          layers_(workspace.stage([&](Arena& arena) { return LoadedLayers(arena, network, plan.box); })) {
        layers_.upload(device_);
    }

    static std::int64_t hostBytes(const Preparation& plan) {
        constexpr int kOtherPlanes = 24;
        return plan.box.count() * (2 * plan.featureCount() + 4 * plan.outputCount() + kOtherPlanes) *
               std::int64_t{sizeof(float)};
    }

    /// The probability of each output.
    Outputs run(const BoxInput& boxInput, const std::stop_token& stop) {
        upload(boxInput);
        layers_.run(device_, network_.broad(), {}, stop);
        Outputs outputs = logits();
        forEachLayer(plan_.outputs(), [&](std::size_t background, std::size_t) {
            for (float& logit : outputs[background]) logit += kBackgroundLead;
        });
        takeSoftmax(outputs, plan_.outputs());
        return outputs;
    }

private:
    void upload(const BoxInput& boxInput) {
        const TensorShape shape = layers_.shapeOf(Network::kFeatureBuffer);
        features_.resize(plan_.box.count() * shape.channels);
        boxInput.writeFeatures(shape.channels, features_);
        words_.assign(shape.activationWords(), static_cast<Word>(kSignedZero) * 0x01010101U);
        const float* toSteps = network_.broad().featureSteps.data();
        forEachRow(Box::of(plan_.box), [&](const Index3& row) {
            for (int channel = 0; channel < shape.channels; channel += 4) {
                Word* out = &words_[channel / 4 * shape.cubeWords() +
                                    shape.cellAt(0, static_cast<int>(row.y), static_cast<int>(row.z))];
                const float* in = &features_[plan_.box.offsetOf(row) * shape.channels + channel];
                for (int x = 0; x < shape.edge; ++x, in += shape.channels) {
                    std::uint8_t bytes[4];
                    for (int i = 0; i < 4; ++i)
                        bytes[i] = static_cast<std::uint8_t>(
                            activationOf(in[i] * toSteps[channel + i], kSignedZero));
                    std::memcpy(out + x, bytes, sizeof bytes);
                }
            }
        });
        device_.upload(layers_.memoryOf(Network::kFeatureBuffer), words_);
    }

    Outputs logits() {
        TensorShape shape = layers_.shapeOf(Network::kLastBuffer);
        shape.channels = plan_.outputCount();
        words_.resize(shape.sumWords());
        device_.download(layers_.memoryOf(Network::kLastBuffer), std::span(words_));
        Outputs outputs(plan_.outputs().size(), Plane(plan_.box.count()));
        for (int channel = 0; channel < std::ssize(outputs); ++channel) {
            forEachRow(Box::of(plan_.box), [&](const Index3& row) {
                const Word* in = &words_[channel / 2 * shape.cubeWords() +
                                         shape.cellAt(0, static_cast<int>(row.y), static_cast<int>(row.z))];
                std::transform(in, in + shape.edge, &outputs[channel][plan_.box.offsetOf(row)],
                               [&](Word pair) { return unpackedSum(pair, channel % 2); });
            });
        }
        return outputs;
    }

    Device& device_;
    const Network& network_;
    const Preparation& plan_;
    LoadedLayers layers_;
    std::vector<float> features_;
    std::vector<Word> words_;
};

/// The weighted mean of what the tiles say. A tile counts most at its centre, where it sees most.
class Tally {
public:
    Tally(const Box& grid, const Preparation& plan) : plan_(plan), weights_(grid) {}

    void add(const Placement& placement, bool mirrored, Outputs outputs) {
        const Box part = placement.footprint(plan_.box).intersected(weights_.box);
        const Places places = placement.placesInBox(part, plan_.box);
        const Plane weight = weightsAt(places);
        addTo(weights_, part, weight);
        std::vector<std::pair<Field*, Field>> found;
        auto label = plan_.labels.begin();
        for (std::size_t output = 0; const Label id : plan_.outputs()) {
            Plane& chances = outputs[output++];
            if (id == kNoLabel) continue;
            if (std::ranges::any_of(chances, [](float chance) { return chance > kNegligible; }))
                found.emplace_back(&sums_[mirrored ? label->mirrored : id],
                                   Field(Box::of(plan_.box), std::move(chances)));
            ++label;
        }
        parallelEach(std::ssize(found), [&](std::int64_t i) {
            Field& sum = *found[i].first;
            if (!sum.box.encloses(part)) sum = sum.within(sum.box.united(part));
            Plane chances = sampled(found[i].second, places);
            std::ranges::transform(chances, weight, chances.begin(), std::multiplies());
            addTo(sum, part, chances);
        });
    }

    Shares mean() const {
        Shares chances;
        for (const auto& [id, sum] : sums_) {
            Field mean = weights_.within(sum.box);
            std::ranges::transform(sum.values, mean.values, mean.values.begin(),
                                   [](float total, float weight) { return weight > 0 ? total / weight : 0; });
            if (mean = trimmed(mean, weights_.box); !mean.box.empty()) chances[id] = std::move(mean);
        }
        return chances;
    }

    /// With room for mean().
    std::int64_t bytes() const {
        std::int64_t total = weights_.bytes();
        for (const auto& entry : sums_) total += 2 * entry.second.bytes();
        return total;
    }

private:
    Plane weightsAt(const Places& places) const {
        Plane weight = insideOf(Box::of(plan_.box), places);
        for (int axis = 0; axis < (plan_.grid.flat ? 2 : 3); ++axis) {
            const float middle = static_cast<float>(plan_.box[axis] - 1) / 2, scale = 1 / (middle + 1);
            for (std::size_t i = 0; i < weight.size(); ++i) {
                const float offset = (places[axis][i] - middle) * scale, near = 1 - offset * offset;
                weight[i] *= near * near;
            }
        }
        return weight;
    }

    static void addTo(Field& field, const Box& part, const Plane& values) {
        forEachRow(part, [&](const Index3& row) {
            const float* in = &values[part.offsetOf(row)];
            std::transform(in, in + part.size().x, &field[row], &field[row], std::plus());
        });
    }

    const Preparation& plan_;
    Field weights_;
    Shares sums_;
};

/// The centres of tiles that cover a part of the grid evenly, and whose cells are the grid's.
std::vector<GridPoint> centresOver(const Box& part, const Preparation& plan) {
    std::array<std::vector<double>, 3> along;
    for (int axis = 0; axis < 3; ++axis) {
        const auto size = static_cast<double>(plan.box[axis]),
                   spare = static_cast<double>(part.size()[axis]) - size;
        const double stride = plan.grid.flat && axis == 2 ? size : kStride * size;
        const int gaps = spare > 0 ? static_cast<int>(std::ceil(spare / stride)) : 0;
        for (int i = 0; i <= gaps; ++i)
            along[axis].push_back(static_cast<double>(part.low[axis]) +
                                  std::round(gaps > 0 ? spare * i / gaps : spare / 2) + (size - 1) / 2);
    }
    std::vector<GridPoint> centres;
    forEachVoxel(
        Box::of({std::ssize(along[0]), std::ssize(along[1]), std::ssize(along[2])}),
        [&](const Index3& at) { centres.push_back({along[0][at.x], along[1][at.y], along[2][at.z]}); });
    return centres;
}

/// The same for every case.
Placement viewOf(int view, bool mirrored, const WorkingCase& source, const Preparation& plan) {
    constexpr double kAngle = 0.12, kScale = 0.08, kShift = 0.12;
    std::mt19937 random(view);
    const auto either = [&](double most) {
        return most * (static_cast<double>(random()) / std::mt19937::max() * 2 - 1);
    };
    WorldVector angles, stretch;
    GridPoint shift;
    const double scale = std::exp(kScale * (view % 3 - 1));
    for (int axis = 0; axis < 3; ++axis) {
        const bool across = axis == plan.grid.thickAxis;
        angles[axis] = across || !plan.grid.thickAxis ? either(kAngle) : 0;
        stretch[axis] = (across ? 1 : scale) * (mirrored && axis == plan.grid.sideways ? -1 : 1);
        shift[axis] =
            std::round(either(kShift) * static_cast<double>(across && plan.grid.flat ? 0 : plan.box[axis]));
    }
    Placement placement = Placement::turned(angles, stretch, source.grid.cell());
    placement.centre = shift;
    return placement;
}

/// A flat network learns from small boxes, and wastes less on the overlap of large ones. The engine's vectors
/// need rows of even length at its deepest level.
Size3 tileFor(const Preparation& plan, const Size3& grid) {
    constexpr std::int64_t kStep = 32, kLongest = 128, kCells = 1 << 16;
    if (!plan.grid.flat) return plan.box;
    Size3 tile;
    for (int axis = 0; axis < 2; ++axis)
        tile[axis] =
            kStep * divideRoundingUp(std::min(grid[axis], std::max(plan.box[axis], kLongest)), kStep);
    const std::int64_t most = std::max<std::int64_t>(1, kCells / (tile.x * tile.y));
    tile.z = divideRoundingUp(grid.z, divideRoundingUp(grid.z, most));
    return tile;
}

bool holdsAny(const Shares& found, const Box& part) {
    return std::ranges::any_of(found, [&](const auto& entry) {
        return !entry.second.within(part.intersected(entry.second.box)).boxAbove(kFaint).empty();
    });
}

}  // namespace

Predictor::Predictor(const Model& model)
    : plan_(model.preparation), network_(Network::rectified(model.folded())) {}

std::int64_t Predictor::bytesFor(const Size3& grid) const {
    // Each label's sum, its mean and what the clean-up keeps. Of many labels, each covers only a part.
    constexpr std::int64_t kFieldsPerLabel = 3, kMostWideLabels = 6;
    Preparation plan = plan_;
    plan.box = tileFor(plan, grid);
    const std::int64_t fields = std::ssize(plan.images) + 1 +
                                kFieldsPerLabel * std::min(std::ssize(plan.labels), kMostWideLabels),
                       need =
                           grid.count() * fields * std::int64_t{sizeof(float)} + TileRunner::hostBytes(plan);
    return need + need / 4 + needOf([&](Arena& arena) { return LoadedLayers(arena, network_, plan.box); });
}

Shares Predictor::chancesIn(const WorkingCase& source, Workspace& workspace, int furtherViews,
                            const Progress& progress) const {
    Preparation plan = plan_;
    plan.box = tileFor(plan, source.grid.size());
    std::int64_t declared = 0;
    std::optional<TileRunner> runner;
    Tally tally(source.box(), plan);
    const auto predictBox = [&](const Placement& placement, bool mirrored) {
        if (const std::int64_t need = source.bytes() + tally.bytes() + TileRunner::hostBytes(plan);
            need > declared) {
            workspace.useHostMemory(declared = need + need / 4);
            runner.emplace(workspace, network_, plan);
        }
        tally.add(placement, mirrored,
                  runner->run({source, plan, placement.places(plan.box), mirrored}, progress.stop));
    };

    const std::vector<GridPoint> everywhere = centresOver(source.box(), plan);
    for (double done = 0; const GridPoint& centre : everywhere) {
        progress.report(0.6 * done++ / static_cast<double>(everywhere.size()));
        predictBox({centre}, false);
    }
    if (furtherViews == 0) return tally.mean();

    const Shares found = cleanedUp(tally.mean(), plan, source.box());
    Box around;
    for (const auto& entry : found) around = around.united(entry.second.boxAbove(kFaint));
    around = around.grown({plan.box.x / 12, plan.box.y / 12, plan.box.z / 12}).intersected(source.box());
    std::vector<GridPoint> centres = centresOver(around, plan);
    std::erase_if(centres, [&](const GridPoint& centre) {
        return !holdsAny(found, Placement{centre}.footprint(plan.box));
    });
    const std::size_t most = std::max(kFurtherTiles, everywhere.size());
    for (int view = 0; view < furtherViews && (view + 1) * centres.size() <= most; ++view) {
        progress.report(0.6 + 0.4 * view / furtherViews);
        const bool mirrored = plan.mirrors && view % 2 == 0;
        const Placement way = viewOf(view, mirrored, source, plan);
        for (const GridPoint& centre : centres)
            predictBox(
                {{centre.x + way.centre.x, centre.y + way.centre.y, centre.z + way.centre.z}, way.steps},
                mirrored);
    }
    return tally.mean();
}

}  // namespace limn
