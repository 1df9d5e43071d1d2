#include "core/registration/registration.h"

#include <algorithm>

#include "core/io/labels/placement.h"
#include "core/registration/itk_fitting.h"
#include "core/registration/level.h"

namespace limn {
namespace {

/// How fine one step of the search is.
struct Stage {
    double cells = 0;
    int samples = 0;
    /// In cells.
    double firstStep = 0;
};

constexpr Stage kCoarse{3e4, 5000, 1.5}, kMiddle{3e5, 25000, 1}, kFine{3e6, 80000, 0.5};

/// Both images at one stage, cut down to where they can meet.
struct Levels {
    /// Nothing if they do not overlap.
    static std::optional<Levels> of(const Image& moving, const Image& fixed, const Affine& place,
                                    const Stage& stage, const std::stop_token& stop) {
        const auto partIn = [](const Geometry& grid, const Geometry& other) {
            const Box box = boxIn(grid, other, other.box());
            const Size3 size = box.size();
            return box.overlaps(grid.box())
                       ? box.grown({size.x / 8, size.y / 8, size.z / 8}).intersected(grid.box())
                       : Box();
        };
        const Box ours = partIn(fixed.geometry(), place.inverse()(moving.geometry())),
                  theirs = partIn(moving.geometry(), place(fixed.geometry()));
        if (ours.empty() || theirs.empty()) return std::nullopt;
        const double edge = std::max(edgeFor(fixed.geometry(), ours, stage.cells),
                                     edgeFor(moving.geometry(), theirs, 4 * stage.cells));
        return Levels{levelOf(moving, theirs, edge, stop), levelOf(fixed, ours, edge, stop), stage};
    }

    Fitting fitting() const { return {moving, fixed, stage.samples}; }
    std::optional<Affine> fit(const Affine& start, Freedom freedom, const Progress& progress) const {
        return fitAffine(fitting(), start, freedom, stage.firstStep, progress);
    }

    Image moving, fixed;
    Stage stage;
};

class Search {
public:
    Search(const Image& moving, const Image& fixed, std::stop_token stop)
        : moving_(moving), fixed_(fixed), stop_(std::move(stop)) {}

    std::optional<Levels> levelsAt(const Affine& place, const Stage& stage) const {
        return Levels::of(moving_, fixed_, place, stage, stop_);
    }

    /// Fits roughly from a start, and keeps the result if it is the best so far.
    void tryFrom(const Affine& start) {
        std::optional<Affine> found = start;
        // What the images have in common changes as they move.
        for (int round = 0; round < 2 && found; ++round) {
            const std::optional<Levels> coarse = levelsAt(*found, kCoarse);
            found = coarse ? coarse->fit(*found, Freedom::Rigid, {stop_}) : std::nullopt;
        }
        if (!found) return;
        ends_.push_back(*found);
        // A little of two images is soon alike.
        const auto rank = [](const Likeness& one) {
            return std::pair(one.convinces, one.edges * std::sqrt(std::min(one.overlap, 1.0)));
        };
        if (const Likeness own = judge(*found); !best || rank(own) > rank(likeness))
            std::tie(best, likeness) = std::tie(found, own);
    }

    /// How many starts have led to about the best place.
    std::int64_t agreeing() const {
        const Geometry grid = levelsAt(*best, kCoarse).value().fixed.geometry();
        return std::ranges::count_if(ends_, [&](const Affine& end) {
            return distanceBetween({end}, {*best}, grid) < 2 * std::ranges::min(grid.spacing());
        });
    }

    Likeness judge(const Affine& place) const {
        const std::optional<Levels> coarse = levelsAt(place, kCoarse);
        return coarse ? likenessOf(coarse->moving, coarse->fixed, place) : Likeness();
    }

    /// The start, shifted so that the two centres of mass meet.
    std::pair<Affine, WorldPoint> centred(Affine start) const {
        const auto centreOf = [&](const Image& image) {
            const Geometry& grid = image.geometry();
            return centreOfMass(levelOf(image, grid.box(), edgeFor(grid, grid.box(), kCoarse.cells), stop_));
        };
        const WorldPoint centre = centreOf(fixed_);
        start.shift = start.shift + (centreOf(moving_) - start(centre));
        return {start, centre};
    }

    std::optional<Affine> best;
    Likeness likeness;

private:
    const Image &moving_, &fixed_;
    std::stop_token stop_;
    std::vector<Affine> ends_;
};

template <typename T>
T required(std::optional<T> result) {
    if (!result)
        throw RegistrationFailed(
            "the images have too little in common to compare",
            "Check that they show the same part, or move the image nearer by hand first");
    return std::move(*result);
}

/// From where the image lies, and from the centres of mass; turned too, if neither convinces.
Affine roughPlace(Search& search, const Affine& start, const Progress& progress) {
    constexpr double kClearMatch = 0.6;
    search.tryFrom(start);
    progress.report(0.2);
    const auto [centred, centre] = search.centred(start);
    search.tryFrom(centred);
    for (int turn = 0; turn < 6 && search.likeness.edges < kClearMatch; ++turn) {
        progress.report(0.4 + 0.1 * turn);
        search.tryFrom(centred.after(Affine::turn(turn / 2, turn % 2 == 0 ? 35 : -35, centre)));
    }
    return required(search.best);
}

}  // namespace

Transform registerImage(const Image& moving, const Image& fixed, RegistrationKind kind, const Affine& start,
                        const Progress& progress) {
    constexpr double kFaint = 0.25;
    Search search(moving, fixed, progress.stop);
    const Affine rough = roughPlace(search, start, progress.part(0, 0.4));
    const Levels middle = required(search.levelsAt(rough, kMiddle)),
                 fine = required(search.levelsAt(rough, kFine));
    const Freedom freedom{kind != RegistrationKind::Rigid};
    Transform found{required(middle.fit(rough, Freedom::Rigid, progress.part(0.4, 0.45)))};
    if (freedom == Freedom::Affine)
        found.affine = required(middle.fit(found.affine, freedom, progress.part(0.45, 0.5)));
    found.affine = required(fine.fit(found.affine, freedom, progress.part(0.5, 0.6)));

    // Judged before any warp, which could make up a likeness.
    const double growth = found.affine.determinant() / start.determinant();
    const Likeness likeness = search.judge(found.affine);
    // A faint likeness can be found somewhere in any image, but not from several starts.
    const bool isLuck = likeness.edges < kFaint && (!search.likeness.convinces || search.agreeing() < 3);
    if (!likeness.convinces || isLuck || growth < 0.4 || growth > 2.5)
        throw RegistrationFailed(
            "the images match poorly, even at the best place that was found",
            "Check that they show the same part, or move the image nearer by hand first");
    if (kind != RegistrationKind::Deformable) return found;
    found.warp = std::make_shared<const Warp>(
        required(fitWarp(std::array{middle.fitting(), fine.fitting()}, found.affine, progress.part(0.6, 1))));
    if (found.warp->leastGrowth() <= 0)
        throw RegistrationFailed("the deformation folds the image over itself", "Use an affine one");
    return found;
}

std::optional<double> misalignmentOf(const Image& moving, const Image& fixed, const Progress& progress) {
    constexpr double kLeastGain = 1.15, kLeastRise = 0.03;
    Search search(moving, fixed, progress.stop);
    const Likeness before = search.judge({});
    search.tryFrom({});
    progress.report(0.4);
    if (!before.convinces) search.tryFrom(search.centred({}).first);
    if (!search.likeness.convinces) return std::nullopt;
    // A few millimetres show only on finer cells.
    const std::optional<Levels> middle = search.levelsAt(*search.best, kMiddle);
    const std::optional<Affine> found =
        middle ? middle->fit(*search.best, Freedom::Rigid, progress.part(0.6, 1)) : std::nullopt;
    if (!found) return std::nullopt;
    const auto edgesAt = [&](const Affine& place) {
        return likenessOf(middle->moving, middle->fixed, place).edges;
    };
    const double after = edgesAt(*found), now = edgesAt({});
    if (after < std::max(kLeastGain * now, now + kLeastRise)) return std::nullopt;
    return distanceBetween({*found}, {}, middle->fixed.geometry());
}

double distanceBetween(const Transform& a, const Transform& b, const Geometry& grid) {
    const Geometry points = Warp::covering(grid, 1000).grid;
    double sum = 0;
    forEachVoxel(points.box(), [&](const Index3& at) {
        sum += (a(points.centreOf(at)) - b(points.centreOf(at))).length();
    });
    return sum / static_cast<double>(points.size().count());
}

}  // namespace limn
