#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <utility>

#include "app/python/calls.h"
#include "core/edit/proposal.h"
#include "core/engine/labelling.h"

namespace limn::python {
namespace {

nb::tuple refine(const InputArray& image, const Steps& steps, const std::optional<InputArray>& scribbles,
                 Label background, const std::optional<InputArray>& labels,
                 const std::vector<InputArray>& scores, bool isProposal, const std::vector<Label>& locked,
                 const std::array<double, 3>& factors, bool crf,
                 const std::optional<std::array<std::int64_t, 6>>& region, const Resources& resources) {
    CaseResult result;
    Warnings warnings;
    call(resources, [&](Compute& compute, const std::stop_token& stop) {
        CaseRequest request{imageOf(viewOf(image, "image"), steps, stop)};
        Work& work = request.work = Work::blank(request.image->size());
        work.settings = {factors[0], factors[1], factors[2], crf};
        if (const auto& at = region)
            work.settings.region = {{(*at)[0], (*at)[1], (*at)[2]}, {(*at)[3], (*at)[4], (*at)[5]}};
        if (scribbles) work.scribbles = labelsOf(viewOf(*scribbles, "scribbles"), background, stop);
        if (labels) work.labels = labelsOf(viewOf(*labels, isProposal ? "proposal" : "prior"), {}, stop);
        std::shared_ptr<const ClassScores> prediction;
        if (!scores.empty())
            prediction = std::make_shared<const ClassScores>(
                scoresOf(viewsOf(scores, "The prediction"), warnings, stop));
        if (isProposal) {
            const LiveResult given =
                prediction
                    ? CaseRefiner(compute).decide(request, *std::exchange(prediction, nullptr), stop).live
                    : LiveResult{work.labels};
            work.labels = LabelLayers(work.labels.size());
            takeProposal(work, Proposal::of(given.labels, {}, given.uncertainty));
        }
        for (const Label id : locked) work.labelSet.put({.id = id, .locked = true});
        result =
            Labelling(compute, {request.image, std::move(work), std::move(prediction)}, stop).result(stop);
    });
    const RefineReport& how = result.report;
    if (how.plan == Plan::Coarse) warnings.push_back(how.explanation());
    nb::dict report = reportOf(how.run, how.explanation(), warnings);
    report["plan"] = how.plan == Plan::Whole ? "whole" : (how.plan == Plan::Tiled ? "tiled" : "coarse");
    report["tiles"] = how.tiles;
    return nb::make_tuple(arrayOf(result.live.labels[0], resources), report);
}

}  // namespace

void bindRefinement(nb::module_& module) {
    using namespace nb::literals;
    module.def("refine", refine, "image"_a, "steps"_a, "scribbles"_a.none(), "background"_a,
               "labels"_a.none(), "scores"_a, "is_proposal"_a, "locked"_a, "factors"_a, "crf"_a,
               "region"_a.none(), "resources"_a);
}

}  // namespace limn::python
