#pragma once

#include <memory>
#include <optional>
#include <set>
#include <stop_token>
#include <string>

#include "core/compute/compute.h"
#include "core/refine/inputs/extents.h"
#include "core/refine/inputs/settings.h"
#include "core/refine/inputs/trust.h"
#include "core/volume/class_scores.h"
#include "core/volume/image.h"
#include "core/volume/label_volume.h"

namespace limn {

/// An immutable snapshot of everything that the result depends on.
struct RefineRequest {
    std::shared_ptr<const Image> image;
    /// 0 is unmarked, kBackgroundStroke is "none of these", and any other value is a stroke of that label.
    LabelVolume scribbles;
    /// Accepted labels or a prediction, which the strokes repair. All zero if there are none.
    LabelVolume labels;
    /// These labels neither gain nor lose a voxel, whatever is scribbled.
    std::set<Label> locked;
    RefineSettings settings;
    /// An object without one gets its likeliest extent.
    std::vector<SizeHint> hints = {};
    /// Those of `labels` that are only proposed. Strokes do not just mend these: they may move all of one, or
    /// find it afresh.
    LabelTrusts proposed = {};
    /// The proposal's uncertainty, as in RefineResult. It may be left without a size if there is none.
    LabelVolume proposalUncertainty = {};
};

enum class Plan : std::uint8_t { Whole, Tiled, Coarse };

struct RefineReport {
    RunReport run;
    /// Coarse results are less exact: say so wherever they are shown or exported.
    Plan plan = Plan::Whole;
    std::int64_t tiles = 1;

    /// One calm sentence on why the work did not run whole on the preferred device; empty if it did.
    std::string explanation() const;
};

struct RefineResult {
    /// All labels: the request's, with the strokes' effect.
    LabelVolume labels;
    /// From the CRF's marginals: 0 where the label is certain, to 255 where two are equally likely.
    LabelVolume uncertainty;
    RefineReport report;
    /// For each object that has more than one.
    std::vector<Extents> extents = {};
};

/// Throws InputError for an image that is too long to refine, or settings beyond their limits.
void requireUsable(const Image& image, const RefineSettings& settings);

class Network;

/// Turns strokes and predictions into labels. It remembers recent work only to skip repeating it: a result
/// depends on its request alone. One thread uses it at a time.
/// Calls throw Cancelled, BudgetError, or InputError for inputs that do not fit the image or each other.
class Refiner {
public:
    /// Uses the built-in network.
    explicit Refiner(Compute& compute);
    Refiner(Compute& compute, std::shared_ptr<const Network> network);
    ~Refiner();

    /// After a stop, the next call for the same strokes goes on from the last step that was finished.
    RefineResult refine(const RefineRequest& request, const std::stop_token& stop = {});

    /// A quick, rough answer to show while a stroke is being drawn. It does depend on the calls before it,
    /// and never on those after: refine() gives the same result with or without it.
    LabelVolume sketch(const RefineRequest& request, const std::stop_token& stop = {});

    /// Runs the CRF over a whole prediction. Its labels can then be repaired with refine().
    RefineResult decide(const Image& given, const ClassScores& scores, const RefineSettings& settings = {},
                        const std::stop_token& stop = {});

    /// About what it keeps in order to skip work, beside the labels that it has returned.
    std::int64_t rememberedBytes() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace limn
