#include "core/io/study.h"

#include "core/io/dicom/tags.h"
#include "core/io/text.h"
#include "core/io/volumes/volume_reader.h"

namespace limn {

Study Study::of(std::shared_ptr<const Image> image, std::string name, std::string modality) {
    Study study;
    study.image = std::move(image);
    study.name = std::move(name);
    study.modality = std::move(modality);
    return study;
}

Study Study::of(std::shared_ptr<const ImagesInTime> images, TimeAxis time, std::string name,
                std::string modality) {
    Study study = of(images->front(), std::move(name), std::move(modality));
    study.frameCount = time.points;
    study.time = std::move(time);
    study.inTime = std::move(images);
    return study;
}

void Study::showTimePoint(int point) {
    if (!inTime) return;
    image = inTime->at(point);
    frame = time.frameOf(point, time.channelOf(frame - 1)) + 1;
}

std::shared_ptr<const ImagesInTime> withGeometry(const std::shared_ptr<const ImagesInTime>& images,
                                                 const Geometry& grid) {
    if (!images) return nullptr;
    auto moved = std::make_shared<ImagesInTime>();
    for (const auto& image : *images)
        moved->push_back(std::make_shared<const Image>(image->withGeometry(grid)));
    return moved;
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
    study.inTime = withGeometry(inTime, study.geometry());
    study.showTimePoint(timePoint());
    study.spacingKnown = true;
    return study;
}

bool Study::isDicom() const {
    return source && source->dicom;
}

Study Study::asDicom() const {
    if (isDicom()) return *this;
    if (!orientationKnown || shearDegrees(geometry()) > 0) {
        throw InputError("DICOM needs a grid with right angles and a known orientation",
                         "Export as .seg.nrrd");
    }
    StudySource made{source ? source->files : std::vector<std::filesystem::path>(), geometry()};
    DicomReference& none = made.dicom.emplace();
    for (const dicom::Attribute& attribute : dicom::kInherited) none.attributes[attribute.tag];
    none.frames.resize(1);
    for (std::int64_t z = 0; z < image->size().z; ++z)
        none.frames[0].push_back({.position = geometry().centreOf({0, 0, z})});
    Study study = *this;
    study.source = std::make_shared<const StudySource>(std::move(made));
    return study;
}

std::string DicomReference::frameOfReference() const {
    return attributes.at(dicom::kFrameOfReferenceUid.tag);
}

std::vector<std::string> Study::patientWords() const {
    std::vector<std::string> words;
    if (!isDicom()) return words;
    for (const dicom::Attribute& attribute : {dicom::kPatientName, dicom::kPatientId}) {
        for (const std::string_view word : split(source->dicom->attributes.at(attribute.tag), "^=, "))
            words.push_back(lowered(word));
    }
    return words;
}

std::vector<std::filesystem::path> Study::files() const {
    return source ? source->files : std::vector<std::filesystem::path>();
}

}  // namespace limn
