#pragma once

#include "core/edit/work.h"

namespace limn {

/// An immutable snapshot of everything that a case's result depends on.
struct CaseRequest {
    /// The case's first image.
    std::shared_ptr<const Image> image;
    Work work;
};

/// The image that a label is found in: the one that it names, or the first if the case has no such image.
std::shared_ptr<const Image> evidenceImage(const CaseRequest& request, Label label);

struct CaseResult {
    LiveResult live;
    RefineReport report;
};

/// The times add up, and otherwise the step that had to give way more speaks for both.
RefineReport combined(const std::optional<RefineReport>& first, const RefineReport& second);

/// Orders the refinement of a case: each layer by itself, and within it each label on the image that it takes
/// its evidence from. As with Refiner, a result depends on its request alone, one thread uses it at a time,
/// and calls throw Cancelled, BudgetError and InputError.
class CaseRefiner {
public:
    /// With no network, it uses the built-in one.
    explicit CaseRefiner(Compute& compute, std::shared_ptr<const Network> network = {});
    ~CaseRefiner();

    CaseResult refine(const CaseRequest& request, const std::stop_token& stop = {});
    /// As Refiner::sketch().
    LabelLayers sketch(const CaseRequest& request, const std::stop_token& stop = {});

    /// Runs the CRF over a model's scores, on the image that all its classes take their evidence from, or
    /// else on the first. The strokes play no part.
    CaseResult decide(const CaseRequest& request, const ClassScores& scores,
                      const std::stop_token& stop = {});

    /// As Refiner::rememberedBytes().
    std::int64_t rememberedBytes() const;
    /// Frees those. The next result is the same, and takes longer.
    void forget();

private:
    struct Pass;
    enum class Pace : bool { Sketch, Final };

    CaseResult run(const CaseRequest& request, Pace pace, const std::stop_token& stop);
    RefineResult runPass(Pass& pass, const RefineRequest& request, Pace pace, const std::stop_token& stop);

    Compute& compute_;
    std::shared_ptr<const Network> network_;
    /// By layer and by the image's name, so that each remembers its own objects.
    std::map<std::pair<int, std::string>, std::unique_ptr<Pass>> passes_;
};

}  // namespace limn
