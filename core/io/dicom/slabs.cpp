#include "core/io/dicom/slabs.h"

#include <numeric>

#include "core/io/dicom/tags.h"
#include "core/io/study_source.h"
#include "core/io/text.h"

namespace limn::dicom {
namespace {

/// The share of a gap by which a plane may miss its slice.
constexpr double kSlack = 0.1;
/// Just under a half, so that a voxel midway between two planes belongs to exactly one.
constexpr double kBorder = 0.499;
/// In millimetres. Two planes farther apart are separate drawings.
constexpr double kThickestSlice = 10;

WorldVector normalAcross(const Geometry& grid, std::size_t axis) {
    return grid.steps()[(axis + 1) % 3].cross(grid.steps()[(axis + 2) % 3]).normalised();
}

/// The axis whose slices have this normal.
std::optional<int> axisAlong(const Geometry& grid, const WorldVector& normal) {
    for (int axis = 0; axis < 3; ++axis) {
        if (normalAcross(grid, axis).cross(normal).length() < 3e-3) return axis;
    }
    return std::nullopt;
}

std::vector<double> depthsOfSlices(const Study& study, const WorldVector& normal) {
    const Geometry& grid = study.geometry();
    const std::optional<int> axis = axisAlong(grid, normal);
    if (!axis) return {};
    std::vector<double> depths;
    const double step = normal.dot(grid.steps()[*axis]);
    if (*axis == 2 && study.isDicom()) {
        for (const auto& slice : study.source->dicom->slices())
            depths.push_back(normal.dot(slice.position - WorldPoint{}));
    } else {
        for (std::int64_t i = 0; i < grid.size()[*axis]; ++i) {
            depths.push_back(normal.dot(grid.origin() - WorldPoint{}) + step * static_cast<double>(i));
        }
    }
    depths.push_back(depths.back() + step);
    depths.push_back(depths.front() - step);
    std::ranges::sort(depths);
    return depths;
}

}  // namespace

Slabs::Slabs(const Study& study, const WorldVector& normal, std::vector<double> depths, double statedSpacing,
             std::string_view series)
    : slices_(depthsOfSlices(study, normal)), spacing_(statedSpacing) {
    for (const WorldVector& step : study.geometry().steps())
        studyStep_ = std::max(studyStep_, std::abs(normal.dot(step)));
    std::ranges::sort(depths);
    std::vector<double> gaps;
    for (std::size_t i = 1; i < depths.size(); ++i) {
        if (const double gap = depths[i] - depths[i - 1]; gap > kSlack * studyStep_) gaps.push_back(gap);
    }
    const double least = gaps.empty() ? studyStep_ : std::ranges::min(gaps);
    const auto repeats = std::ranges::count_if(gaps, [&](double gap) { return gap < (1 + kSlack) * least; });
    const bool known = study.isDicom() && !series.empty();
    const bool onAnotherSeries =
        known ? series != study.source->dicom->seriesUid && (repeats > 1 || least <= kThickestSlice)
              : repeats > 1;
    const double drawnSpacing = statedSpacing > 0 ? statedSpacing : (onAnotherSeries ? least : 0);

    double widestGap = 0;
    for (std::size_t i = 1; i < slices_.size(); ++i)
        widestGap = std::max(widestGap, slices_[i] - slices_[i - 1]);
    const auto isOnSlice = [&](double depth) {
        return depth < std::midpoint(slices_[0], slices_[1]) ||
               depth > std::midpoint(slices_.end()[-2], slices_.back()) || sliceAt(depth);
    };
    onStudySlices_ =
        !slices_.empty() && drawnSpacing < 1.5 * widestGap && std::ranges::all_of(depths, isOnSlice);
    if (spacing_ == 0) spacing_ = onStudySlices_ ? studyStep_ : least;
}

void Slabs::report(Warnings& warnings) const {
    if (onStudySlices_ || spacing_ < 1.5 * studyStep_) return;
    warnings.push_back("The labels were drawn on planes " + rounded(spacing_) +
                       " mm apart, so each fills that much of the study's thinner slices.");
}

WorldVector Slabs::snapped(const Study& study, const WorldVector& normal) {
    const std::optional<int> axis = axisAlong(study.geometry(), normal);
    return axis ? normalAcross(study.geometry(), *axis) : normal;
}

std::optional<std::size_t> Slabs::sliceAt(double depth) const {
    const std::size_t above = std::ranges::lower_bound(slices_, depth) - slices_.begin();
    if (above == 0 || above == slices_.size()) return std::nullopt;
    const double share = (depth - slices_[above - 1]) / (slices_[above] - slices_[above - 1]);
    const std::size_t nearest = share < 0.5 ? above - 1 : above;
    const bool found = std::min(share, 1 - share) <= kSlack && nearest > 0 && nearest + 1 < slices_.size();
    return found ? std::optional(nearest) : std::nullopt;
}

Slab Slabs::around(double depth) const {
    const std::optional<std::size_t> slice = onStudySlices_ ? sliceAt(depth) : std::nullopt;
    if (!slice) return {depth - (1 - kBorder) * spacing_, depth + kBorder * spacing_};
    return {std::lerp(slices_[*slice - 1], slices_[*slice], kBorder),
            std::lerp(slices_[*slice], slices_[*slice + 1], kBorder)};
}

void checkBelonging(const Study& study, const DataSet& labels, std::string_view frameOfReference,
                    ImportedLabels& imported) {
    if (!study.isDicom()) return;
    const auto differs = [&](const Attribute& attribute, std::string_view theirs) {
        const std::string& own = study.source->dicom->attributes.at(attribute.tag);
        return !own.empty() && !theirs.empty() && own != theirs;
    };
    if (!differs(kFrameOfReferenceUid, frameOfReference)) return;
    // Anonymisers change any one of these.
    if (differs(kPatientId, labels.words(kPatientId))) {
        imported.suspicion = "The labels are another patient's, in another frame of reference";
    } else if (differs(kStudyUid, labels.text(kStudyUid))) {
        imported.suspicion = "The labels were drawn on another study, in another frame of reference";
    }
    imported.warnings.push_back(imported.suspicion.empty()
                                    ? "The labels were drawn in another frame of reference than the study's. "
                                      "Check that they belong to it."
                                    : imported.suspicion + '.');
}

}  // namespace limn::dicom
