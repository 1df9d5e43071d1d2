#pragma once

#include <random>

#include "core/refine/inputs/runs.h"
#include "tests/support/phantom.h"

namespace limn::test {

enum class Prompt : std::uint8_t { Click, Stroke, Ring };

/// Labels one structure with straight strokes. Each call returns the Dice that it leads to.
class SimulatedUser {
public:
    SimulatedUser(Refiner& refiner, const std::shared_ptr<const Image>& image, const LabelVolume& truth,
                  Label label, unsigned seed)
        : refiner_(refiner),
          request_(requestFor(image, {})),
          truth_(truth.size()),
          label_(label),
          random_(seed) {
        paint(truth_, truth.census()[label].box, label,
              [&](const Index3& at) { return truth.at(at) == label; });
    }

    double begin(Prompt prompt) {
        const Box stroke = strokeThrough(LabelVolume(truth_.size())).box();
        paint(request_.scribbles, prompt == Prompt::Click ? middleOf(stroke) : stroke, label_);
        if (prompt == Prompt::Ring) {
            Box inner = truth_.census()[label_].box.grown({3, 3, 0});
            inner.low.z = stroke.low.z;
            inner.high.z = stroke.high.z;
            paint(request_.scribbles, inner.grown({1, 1, 0}), kBackgroundStroke,
                  [&](const Index3& at) { return !inner.contains(at); });
        }
        return refine();
    }

    /// Starts from the truth with a bite out of one end of its longest row, and a leak at the other.
    double beginWithFlaws() {
        const Box row = strokeThrough(LabelVolume(truth_.size()), 0).box();
        const Spacing spacing = request_.image->geometry().spacing();
        const double radius = 0.55 * std::cbrt(static_cast<double>(truth_.census()[label_].voxels) *
                                               spacing[0] * spacing[1] * spacing[2]);
        request_.labels = truth_;
        for (const auto& [end, value] :
             {std::pair{row.low, kNoLabel}, {row.high - Index3{1, 1, 1}, label_}}) {
            const Blob flaw{
                GridPoint::of(end),
                {0.7 * radius / spacing[0], 0.7 * radius / spacing[1], 0.7 * radius / spacing[2]}};
            paint(request_.labels, flaw.box(), value, [&](const Index3& at) { return flaw.holds(at); });
        }
        return refine();
    }

    double correct(Prompt prompt = Prompt::Stroke) {
        const Run stroke = strokeThrough(result_);
        paint(request_.scribbles, prompt == Prompt::Click ? middleOf(stroke.box()) : stroke.box(),
              stroke.value == label_ ? label_ : kBackgroundStroke);
        return refine();
    }

private:
    static Box middleOf(const Box& row) { return Box::ofVoxel(row.low + Index3{row.size().x / 2, 0, 0}); }

    /// One of the longest rows in which a result differs from the truth, short of its ends.
    Run strokeThrough(const LabelVolume& result, double trimmed = 0.2) {
        Runs errors =
            collectRuns(truth_, result, truth_.bricksDifferingFrom(result), std::not_equal_to<Label>());
        if (errors.empty()) return {};
        std::ranges::stable_sort(errors, std::greater(), [](const Run& run) { return run.end - run.begin; });
        Run run = errors[random_() % std::min<std::size_t>(errors.size(), 4)];
        const auto margin = static_cast<std::int32_t>(trimmed * (run.end - run.begin));
        run.begin += margin;
        run.end -= margin;
        return run;
    }

    double refine() {
        result_ = refiner_.refine(request_).labels;
        return dice(result_, truth_, label_);
    }

    Refiner& refiner_;
    RefineRequest request_;
    LabelVolume truth_, result_;
    Label label_;
    std::mt19937 random_;
};

}  // namespace limn::test
