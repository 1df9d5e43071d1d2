#include "core/engine/labelling.h"

#include <utility>

#include "core/edit/flat_area.h"
#include "core/edit/label_algebra.h"
#include "core/edit/lasso.h"
#include "core/edit/prompts.h"

namespace limn {

Labelling::Labelling(Compute& compute, Start start, const std::stop_token& stop)
    : ownRefiner_(std::make_unique<CaseRefiner>(compute)), refiner_(*ownRefiner_) {
    requireUsable(*start.image, start.work.settings);
    if (start.scores) {
        CaseResult decided = refiner_.decide({start.image, start.work}, *start.scores, stop);
        start.scores.reset();
        start.work.labels = std::move(decided.live.labels);
        start.work.predictionUncertainty = std::move(decided.live.uncertainty);
        report_ = scoresReport_ = decided.report;
    }
    document_ = std::make_unique<Document>(std::move(start.image), std::move(start.work), std::nullopt, false,
                                           std::nullopt, std::move(start.inTime));
}

Labelling::Labelling(std::unique_ptr<Document> document, CaseRefiner& refiner)
    : refiner_(refiner), document_(std::move(document)) {}

std::optional<Index3> Labelling::add(const Prompt& prompt) {
    Document& work = document();
    const Ink& ink = prompt.ink;
    const bool isInside = ink.kind == Ink::Kind::Scribble;
    try {
        if (const auto* point = std::get_if<Prompt::Point>(&prompt.shape)) {
            click(work, ink, point->normal, point->at);
        } else if (const auto* line = std::get_if<Prompt::Line>(&prompt.shape)) {
            work.paint(line->voxels, ink);
        } else if (const auto* loop = std::get_if<Prompt::Loop>(&prompt.shape)) {
            if (isInside) return encircle(work, fences_, ink.label, loop->normal, loop->outline);
            work.paint(lasso(work.geometry(), loop->normal, loop->outline), ink);
        } else {
            const Mask& area = std::get<Prompt::Area>(prompt.shape).voxels;
            if (isInside) return encircle(work, fences_, ink.label, area);
            work.paint(filledIn(work.geometry(), area), ink);
        }
    } catch (...) {
        work.cancelGesture();
        throw;
    }
    return std::nullopt;
}

void Labelling::startFrom(const LabelLayers& labels) {
    document_->beginGesture("First labels");
    try {
        document_->clearStrokes();
        document_->replaceLabels("First labels", labels);
    } catch (...) {
        document_->cancelGesture();
        throw;
    }
    document_->endGesture();
}

bool Labelling::undo() {
    if (!document_->undoName()) return false;
    document_->undo();
    return true;
}

CaseResult Labelling::result(const std::stop_token& stop) {
    if (report_ && document_->isSettled())
        return {{document_->shown(), document_->uncertainty(), document_->isCoarse()}, *report_};
    CaseResult refined = refiner_.refine(document_->refineRequest(), stop);
    document_->showResult(document_->revision(), refined.live);
    report_ = refined.report = combined(std::exchange(scoresReport_, std::nullopt), refined.report);
    return refined;
}

std::int64_t Labelling::workBytes() const {
    const Document& work = *document_;
    const LabelLayers none(work.geometry().size());
    return unsharedBytes(work.scribbles(), none) + unsharedBytes(work.work().labels, none) +
           unsharedBytes(work.shown(), work.work().labels) +
           unsharedBytes(work.uncertainty().volume(), none[0]) + work.historyBytes() +
           refiner_.rememberedBytes();
}

}  // namespace limn
