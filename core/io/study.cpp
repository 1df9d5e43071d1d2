#include "core/io/study.h"

#include "core/io/study_source.h"

namespace limn {

Study Study::of(std::shared_ptr<const Image> image, std::string name, std::string modality) {
    Study study;
    study.image = std::move(image);
    study.name = std::move(name);
    study.modality = std::move(modality);
    return study;
}

Study Study::withSpacing(const Spacing& spacing) const {
    Geometry::Steps steps = geometry().steps();
    for (int axis = 0; axis < 3; ++axis) {
        if (!std::isfinite(spacing[axis]) || spacing[axis] <= 0) {
            throw InputError("A spacing is not a positive number", "Give three lengths in millimetres");
        }
        steps[axis] = steps[axis].normalised() * spacing[axis];
    }
    Study study = *this;
    study.image = std::make_shared<Image>(image->withGeometry({image->size(), geometry().origin(), steps}));
    study.spacingKnown = true;
    return study;
}

bool Study::isDicom() const {
    return source && source->dicom;
}

bool Study::isStoredIn(const std::filesystem::path& file) const {
    std::error_code error;
    if (!source || !std::filesystem::exists(file, error)) return false;
    return std::ranges::any_of(
        source->files, [&](const auto& own) { return std::filesystem::equivalent(own, file, error); });
}

}  // namespace limn
