#include "core/edit/case_refiner.h"

#include <algorithm>

#include "core/edit/label_algebra.h"
#include "core/volume/objects.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

/// Null for the first image.
const CaseImage* evidenceOf(const Work& work, Label id) {
    const LabelInfo* label = work.labelSet.isObject(id) ? work.labelSet.objects() : work.labelSet.find(id);
    const auto found = std::ranges::find_if(work.images, [&](const CaseImage& image) {
        return label && image.voxels && image.name() == label->evidence;
    });
    return found == work.images.end() ? nullptr : &*found;
}

/// The labels that a layer's strokes can change, by the name of their image.
std::map<std::string, std::set<Label>> labelsByImage(const Work& work, int layer) {
    Census concerned = work.scribbles[layer].census();
    if (concerned.erase(kBackgroundStroke) > 0) concerned.merge(work.labels[layer].census());
    std::map<std::string, std::set<Label>> groups;
    for (const auto& entry : concerned) {
        const CaseImage* image = evidenceOf(work, entry.first);
        groups[image ? image->name() : std::string()].insert(entry.first);
    }
    if (groups.empty()) groups[{}];
    return groups;
}

RefineRequest requestFor(const CaseRequest& request, int layer, const std::set<Label>& own, bool alone) {
    const Work& work = request.work;
    RefineRequest part{evidenceImage(request, own.empty() ? kNoLabel : *own.begin()), work.scribbles[layer],
                       work.labels[layer], lockedIn(work.labels, work.labelSet), work.settings};
    if (!alone) part.scribbles = strokesSeenBy(own, part.scribbles, part.labels);
    for (const auto& hint : work.hints) {
        if (hint.layer == layer) part.hints.push_back(hint.value);
    }
    for (const auto& [id, trust] : work.proposed) {
        const LabelInfo label = work.labelSet.describe(id);
        if (label.layer == layer && !label.locked && (alone || own.contains(id))) part.proposed[id] = trust;
    }
    if (!part.proposed.empty()) part.proposalUncertainty = work.predictionUncertainty.volume();
    return part;
}

bool isSame(const RefineRequest& a, const RefineRequest& b) {
    return a.scribbles == b.scribbles && a.labels == b.labels && a.locked == b.locked &&
           a.settings == b.settings && a.hints == b.hints && a.proposed == b.proposed &&
           a.proposalUncertainty == b.proposalUncertainty;
}

/// Refinement reports uncertainty only near its strokes; where nothing has changed, the prediction's
/// uncertainty still holds.
LabelVolume withPredictionUncertainty(LabelVolume uncertainty, const Work& work, const LabelLayers& result) {
    for (const std::int64_t number : work.predictionUncertainty.volume().heldBricks()) {
        const auto scribbled = [&](const LabelVolume& strokes) { return strokes.brick(number) != nullptr; };
        bool same = true;
        for (int layer = 0; layer < work.labels.count(); ++layer)
            same = same && result[layer].brick(number) == work.labels[layer].brick(number);
        if (!uncertainty.brick(number) && same && std::ranges::none_of(work.scribbles, scribbled))
            uncertainty.setBrick(number, work.predictionUncertainty.volume().brick(number));
    }
    return uncertainty;
}

}  // namespace

std::shared_ptr<const Image> evidenceImage(const CaseRequest& request, Label label) {
    const CaseImage* image = evidenceOf(request.work, label);
    return image ? image->voxels : request.image;
}

RefineReport combined(const std::optional<RefineReport>& first, const RefineReport& second) {
    if (!first) return second;
    const auto rank = [](const RefineReport& report) {
        return std::pair(report.plan, report.run.device == DeviceKind::Cpu);
    };
    RefineReport both = rank(*first) > rank(second) ? *first : second;
    both.run.milliseconds = first->run.milliseconds + second.run.milliseconds;
    both.run.peakDeviceBytes = std::max(first->run.peakDeviceBytes, second.run.peakDeviceBytes);
    both.run.peakHostBytes = std::max(first->run.peakHostBytes, second.run.peakHostBytes);
    return both;
}

struct CaseRefiner::Pass {
    Pass(Compute& compute, std::shared_ptr<const Network> network) : refiner(compute, std::move(network)) {}

    Refiner refiner;
    /// The last full result, and what it was for. The request holds no image.
    std::weak_ptr<const Image> image;
    RefineRequest request;
    std::optional<RefineResult> result;
};

CaseRefiner::CaseRefiner(Compute& compute, std::shared_ptr<const Network> network)
    : compute_(compute), network_(std::move(network)) {}

CaseRefiner::~CaseRefiner() = default;

CaseResult CaseRefiner::refine(const CaseRequest& request, const std::stop_token& stop) {
    return run(request, Pace::Final, stop);
}

LabelLayers CaseRefiner::sketch(const CaseRequest& request, const std::stop_token& stop) {
    return run(request, Pace::Sketch, stop).live.labels;
}

CaseResult CaseRefiner::decide(const CaseRequest& request, const ClassScores& scores,
                               const std::stop_token& stop) {
    const CaseImage* image = evidenceOf(request.work, 1);
    for (int id = 2; id < scores.classes(); ++id) {
        if (evidenceOf(request.work, static_cast<Label>(id)) != image) image = nullptr;
    }
    RefineResult decided =
        Refiner(compute_, network_)
            .decide(image ? *image->voxels : *request.image, scores, request.work.settings, stop);
    return {{repacked(decided.labels, request.work.labelSet), Uncertainty(std::move(decided.uncertainty)),
             decided.report.plan == Plan::Coarse},
            decided.report};
}

std::int64_t CaseRefiner::rememberedBytes() const {
    std::int64_t bytes = 0;
    for (const auto& entry : passes_) bytes += entry.second->refiner.rememberedBytes();
    return bytes;
}

void CaseRefiner::forget() {
    passes_.clear();
}

CaseResult CaseRefiner::run(const CaseRequest& request, Pace pace, const std::stop_token& stop) {
    const Work& work = request.work;
    CaseResult result{{work.labels}};
    std::optional<RefineReport> report;
    LabelVolume uncertainty(work.labels.size());
    std::set<std::pair<int, std::string>> used;
    for (int layer = 0; layer < work.scribbles.count(); ++layer) {
        if (work.scribbles[layer].allZero() && work.scribbles.count() > 1) continue;
        const auto groups = labelsByImage(work, layer);
        std::optional<Claims> claims;
        for (const auto& [name, own] : groups) {
            std::unique_ptr<Pass>& pass = passes_[*used.emplace(layer, name).first];
            if (!pass) pass = std::make_unique<Pass>(compute_, network_);
            RefineResult part =
                runPass(*pass, requestFor(request, layer, own, groups.size() == 1), pace, stop);
            report = combined(report, part.report);
            for (Extents& extents : part.extents) result.live.extents.push_back({std::move(extents), layer});
            uncertainty = greater(std::move(uncertainty), part.uncertainty);
            Claims more{std::move(part.labels), std::move(part.uncertainty)};
            claims = claims ? joined(std::move(*claims), more, work.labels[layer], work.scribbles[layer])
                            : std::move(more);
        }
        result.live.labels.set(layer, work.vouchedIn(layer).heldIn(std::move(claims.value().labels)));
    }
    if (pace == Pace::Sketch) return result;
    std::erase_if(passes_, [&](const auto& entry) { return !used.contains(entry.first); });
    result.report = report.value();
    result.live.coarse = result.report.plan == Plan::Coarse;
    result.live.uncertainty =
        Uncertainty(withPredictionUncertainty(std::move(uncertainty), work, result.live.labels));
    return result;
}

RefineResult CaseRefiner::runPass(Pass& pass, const RefineRequest& request, Pace pace,
                                  const std::stop_token& stop) {
    if (passes_.size() > 1 && pass.result && pass.image.lock() == request.image &&
        isSame(pass.request, request))
        return *pass.result;
    if (pace == Pace::Sketch) return {pass.refiner.sketch(request, stop), LabelVolume(request.labels.size())};
    RefineResult result = pass.refiner.refine(request, stop);
    pass.result.reset();
    if (result.report.plan == Plan::Coarse) return result;
    pass.image = request.image;
    pass.request = request;
    pass.request.image.reset();
    pass.result = result;
    pass.result->report.run.milliseconds = 0;
    return result;
}

}  // namespace limn
