#include "core/refine/refiner.h"

#include <format>

#include "core/refine/crf/rankings.h"
#include "core/refine/proposal_revision.h"
#include "core/refine/refinement.h"

namespace limn {
namespace {

void requireGrid(const char* what, const Size3& size, const Size3& study) {
    if (size == study) return;
    throw InputError(std::format("The {} {}x{}x{} voxels, and the study has {}x{}x{}", what, size.x, size.y,
                                 size.z, study.x, study.y, study.z),
                     "Use ones that were made for this study");
}

void validate(const RefineRequest& request) {
    if (!request.image) throw InputError("There is no study to refine", "Open one first");
    requireUsable(*request.image, request.settings);
    requireGrid("scribbles have", request.scribbles.size(), request.image->size());
    requireGrid("labels have", request.labels.size(), request.image->size());
    if (request.proposalUncertainty.brickCount() > 0)
        requireGrid("proposal's uncertainty has", request.proposalUncertainty.size(), request.image->size());
    if (request.labels.extentOf(kBackgroundStroke).voxels > 0) {
        throw InputError(std::format("The labels use the id {}", kBackgroundStroke),
                         std::format("Use ids up to {}", kMaxLabel));
    }
}

/// Null unless the image is a single slice.
std::shared_ptr<const Image> prismOf(const Image& image) {
    const Geometry& grid = image.geometry();
    const int across = std::ranges::min({2, 1, 0}, {}, [&](int axis) { return grid.size()[axis]; });
    if (grid.size()[across] > 1) return nullptr;
    const auto lengthOf = [&](int axis) {
        return static_cast<double>(grid.size()[axis]) * grid.spacing()[axis];
    };
    Geometry::Steps steps = grid.steps();
    steps[across] =
        steps[across].normalised() * std::max(lengthOf((across + 1) % 3), lengthOf((across + 2) % 3));
    return std::make_shared<const Image>(image.withGeometry({grid.size(), grid.origin(), steps}));
}

/// A job whose memory was set by its budget says so only if that made a difference.
void complete(RefineReport& report, const RunReport& run, bool coarse) {
    report.run = run;
    report.plan = coarse ? Plan::Coarse : (report.tiles > 1 ? Plan::Tiled : Plan::Whole);
    if (run.device == DeviceKind::Cuda && report.plan == Plan::Whole) report.run.reason.clear();
}

}  // namespace

void requireUsable(const Image& image, const RefineSettings& settings) {
    constexpr std::int64_t kLongestSide = 1 << 22;  // a float still resolves half a voxel
    if (std::max({image.size().x, image.size().y, image.size().z}) > kLongestSide) {
        throw InputError(std::format("The study is more than {} voxels long", kLongestSide), "Crop it");
    }
    for (const double factor : {settings.smoothness, settings.edgeSensitivity, settings.reach}) {
        if (factor >= RefineSettings::kLeastFactor && factor <= RefineSettings::kGreatestFactor) continue;
        throw InputError(std::format("A refinement setting is {}", factor),
                         std::format("Choose a smoothness, edge sensitivity and reach from {} to {}",
                                     RefineSettings::kLeastFactor, RefineSettings::kGreatestFactor));
    }
    if (settings.region && !settings.region->overlaps(image.geometry().box())) {
        throw InputError("The region holds no voxel of the study", "Move it onto the study, or clear it");
    }
}

std::string RefineReport::explanation() const {
    std::string how = run.device == DeviceKind::Cpu && !run.reason.empty() ? " on the CPU" : "";
    if (plan == Plan::Tiled) how += std::format(" in {} tiles", tiles);
    if (plan == Plan::Coarse) return "Memory is very low: this result is coarser than usual";
    if (how.empty()) return {};
    std::string cause = run.reason.empty() ? "the RAM budget is small" : run.reason;
    cause.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(cause.front())));
    return std::format("{}: refining{}", cause, how);
}

class Refiner::State {
public:
    Compute& compute;
    /// The built-in one is unpacked at first use, off the thread that made the refiner.
    std::shared_ptr<const Network> network;
    /// Of the last final result, of the last sketch since then, and of the last search for suspect labels.
    Memo settled, sketched, tried;
    /// What a refinement had finished when it was stopped.
    Memo stopped;
    /// The last final result on a proposal, and the labels that it started from.
    std::optional<std::pair<LabelVolume, LabelVolume>> corrected;
    /// The last image, and if that was a single slice, the same with the thickness that it is refined at.
    std::weak_ptr<const Image> slice;
    std::shared_ptr<const Image> prism;

    RefineResult refine(const RefineRequest& given, Pace pace, const std::stop_token& stop) {
        validate(given);
        const RefineRequest request = withSliceAsPrism(given);
        if (!network) network = Network::builtIn();
        try {
            return refineOnGrid(request, network->edge(), pace, stop);
        } catch (const BudgetError&) {
            if (network->coarseEdge() == network->edge()) throw;
        }
        return refineOnGrid(request, network->coarseEdge(), pace, stop);
    }

private:
    /// A single slice says nothing of a structure's depth. Taken for as thin as its file says, it makes a
    /// click find only a speck, so it counts as being as thick as it is wide.
    RefineRequest withSliceAsPrism(RefineRequest request) {
        if (slice.lock() != request.image) {
            prism = prismOf(*request.image);
            slice = request.image;
        }
        if (!prism) return request;
        for (auto& [id, trust] : request.proposed) {
            if (trust.mostVolume)
                *trust.mostVolume *=
                    prism->geometry().voxelVolume() / request.image->geometry().voxelVolume();
        }
        request.image = prism;
        return request;
    }

    RefineResult refineOnGrid(const RefineRequest& request, int edge, Pace pace,
                              const std::stop_token& stop) {
        if (pace == Pace::Final) sketched = {};
        if (pace == Pace::Sketch || stopped.work.scribbles != request.scribbles) stopped = {};
        RefineResult result;
        Memo next, nextTried;
        const RunReport run = compute.run([&](Workspace& workspace) {
            const auto attempt = [&](const RefineRequest& asked, Memo& memo) {
                const std::array<const Memo*, 5> earlier{&sketched, &stopped, &settled, &tried, &nextTried};
                Refinement refinement(asked, *network, edge, pace, earlier, workspace, stop);
                try {
                    result = refinement.run();
                } catch (const Cancelled&) {
                    if (pace == Pace::Sketch) throw;
                    workspace.device().finish();  // throws if the device has failed
                    stopped = refinement.takeMemo();
                    throw;
                }
                memo = refinement.takeMemo();
            };
            nextTried = {};
            if (pace == Pace::Sketch) return attempt(forSketch(request), next);
            const ProposalRevision revision(request);
            if (!revision.hasSuspects()) return attempt(revision.request(), next);
            attempt(revision.afresh(), nextTried);
            attempt(revision.revised(result.labels), next);
        });
        // Only now is it known that the device did not fail.
        (pace == Pace::Final ? settled : sketched) = std::move(next);
        if (pace == Pace::Final) {
            tried = std::move(nextTried);
            stopped = {};
            corrected = request.proposed.empty() ? std::nullopt
                                                 : std::optional(std::pair(result.labels, request.labels));
        }
        complete(result.report, run, edge != network->edge());
        return result;
    }

    /// While the pen moves, a proposal is only mended, as it was last shown.
    RefineRequest forSketch(RefineRequest request) const {
        if (!request.proposed.empty() && corrected && corrected->second == request.labels)
            request.labels = corrected->first;
        request.proposed.clear();
        return request;
    }
};

Refiner::Refiner(Compute& compute) : Refiner(compute, nullptr) {}

Refiner::Refiner(Compute& compute, std::shared_ptr<const Network> network)
    : state_(std::make_unique<State>(compute, std::move(network))) {}

Refiner::~Refiner() = default;

RefineResult Refiner::refine(const RefineRequest& request, const std::stop_token& stop) {
    return state_->refine(request, Pace::Final, stop);
}

LabelVolume Refiner::sketch(const RefineRequest& request, const std::stop_token& stop) {
    return state_->refine(request, Pace::Sketch, stop).labels;
}

std::int64_t Refiner::rememberedBytes() const {
    return state_->settled.bytes() + state_->sketched.bytes() + state_->tried.bytes() +
           state_->stopped.bytes();
}

RefineResult Refiner::decide(const Image& given, const ClassScores& scores, const RefineSettings& settings,
                             const std::stop_token& stop) {
    const Image image = given.whole();  // the scores, which are in memory, take more
    requireUsable(image, settings);
    requireGrid("class scores have", scores.size(), image.size());
    const LevelScale scale = levelScaleOf(image);
    RefineResult result;
    const RunReport run = state_->compute.run([&](Workspace& workspace) {
        const StudyLevels study(workspace.device(), image, scale);
        const ScoresRanking ranking(study, scores, settings);
        const CrfSolver crf(study, settings, stop);
        result.labels = result.uncertainty = LabelVolume(image.size());
        result.report.tiles =
            crf.solve(workspace, image.geometry().box(), ranking, result.labels, result.uncertainty);
    });
    complete(result.report, run, false);
    return result;
}

}  // namespace limn
