#pragma once

#include <algorithm>

#include "core/refine/search/estimate.h"
#include "core/refine/search/search.h"

namespace limn {

/// The strokes that count as one object's, and the boxes in which the network is shown that object.
/// Until admitCorrections(), the object is its anchor, and the network sees no correction.
class Framing {
public:
    /// The `candidates` are the label's other strokes.
    Framing(const SearchInput& input, const Scribble& anchor, std::vector<const Scribble*> candidates);

    /// The anchor only stands for a proposed part, which lies in that box.
    void startFrom(const Box& part, const LabelTrust& trust) {
        proposed_ = part;
        trust_ = &trust;
    }
    /// Null unless it started from a proposal.
    const LabelTrust* trust() const { return trust_; }

    const SearchInput& input() const { return *input_; }
    const Scribble& anchor() const { return *strokes_.front(); }
    /// The anchor comes first.
    const std::vector<const Scribble*>& strokes() const { return strokes_; }
    /// No stroke outside this box has affected a box or an estimate.
    const Box& examined() const { return examined_; }

    void examine(const Box& box) { examined_ = examined_.united(box); }

    bool fromClick() const { return trust_ == nullptr && input_->isClick(anchor()); }
    /// Any stroke but the anchor, the rings round it, and other labels' strokes.
    bool isCorrection(const Scribble& stroke) const;
    bool isShown(const Scribble& stroke) const {
        return corrected_ || !isCorrection(stroke) || std::ranges::count(applied_, &stroke) > 0;
    }
    std::vector<const Scribble*> correctionsIn(const Box& box) const;

    /// Counts in the candidates that reach into a box or lie close to the anchor. Returns whether there is
    /// any correction to apply.
    bool admitCorrections(const Box& box);
    /// The corrections that bear on an estimate, and are not applied yet.
    std::vector<const Scribble*> pendingFor(const Estimate& estimate);
    /// Makes a candidate one of those, however far off it lies.
    void reach(const Scribble& candidate) { reached_ = &candidate; }
    /// From now on the network sees this correction too.
    void apply(const Scribble& correction);
    std::size_t appliedCount() const { return applied_.size(); }
    /// Counts in more, if corrections are admitted.
    void absorb(const Box& box);

    /// Close round the background strokes that encircle the anchor; empty if none do.
    Box ringed() const;
    /// A cube round the strokes, this many times as wide as they are long.
    Box cube(double lengths) const;
    /// Round an estimate's structure, and further out wherever that presses against the estimate's walls.
    Box fitted(const Estimate& estimate) const;
    /// The same, widened to show the background strokes close by.
    Box fenced(const Estimate& estimate);
    /// Its confidence, less its share of the study: a whole head or body is seldom meant.
    double plausibilityOf(const Estimate& estimate) const;
    /// For Estimate::of(): while boxes are being fitted, and for the result.
    float searchTemperature() const;
    float finalTemperature() const;
    /// Of a ball of its volume, in millimetres.
    double radiusOf(const Estimate& estimate) const;
    bool presses(const Estimate& estimate) const;

    /// Each estimate turns the box another way, so that their errors differ.
    Estimate estimate(const Box& box, const Estimate* guess = nullptr);
    /// Shows the network the object's own strokes only.
    Estimate estimateAlone(const Box& box);

private:
    template <typename Predicate>
    void absorbIf(const Box& box, const Predicate& wanted);
    bool hasAnchorOnly() const { return !corrected_ && applied_.empty() && ringed().empty(); }
    float ringShare() const;
    Box limited(const Box& box) const;
    Box cubeAround(const Box& box, double millimetres) const;
    Estimate estimateIn(const Box& box, std::span<const Scribble* const> shown, const Estimate* guess);

    const SearchInput* input_;
    std::vector<const Scribble*> strokes_, candidates_, applied_;
    const Scribble* reached_ = nullptr;
    const LabelTrust* trust_ = nullptr;
    Box strokesBox_, examined_, proposed_;
    bool corrected_ = false;
    int view_ = 0;
};

}  // namespace limn
