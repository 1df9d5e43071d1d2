#include <algorithm>

#include "core/edit/document.h"

// The part of Document that adds, moves and removes the case's further images.

namespace limn {

void Document::addImages(const std::vector<CaseImage>& added) {
    editEveryFrame("Add image", [&] {
        std::vector<CaseImage>& images = now_.work.images;
        for (const CaseImage& image : added) {
            requireSize(image.voxels->size());
            std::erase_if(images,
                          [&](const CaseImage& held) { return !held.voxels && held.name() == image.name(); });
            if (std::ranges::count(images, image.name(), &CaseImage::name) > 0)
                throw InputError("The case has an image called " + image.name(), "Remove that one first");
            requireRoomForImage(image.source.path,
                                1 + images.size() - std::ranges::count(images, nullptr, &CaseImage::voxels));
            images.emplace_back(image).showTimePoint(frame());
            if (std::ranges::count(labelSet(), image.name(), &LabelInfo::evidence) > 0) outdateResult();
        }
    });
}

void Document::moveImage(const std::string& editName, const CaseImage& moved) {
    requireSize(moved.voxels->size());
    editEveryFrame(editName, [&] {
        const auto held = std::ranges::find(now_.work.images, moved.name(), &CaseImage::name);
        if (held == now_.work.images.end()) return;
        (*held = moved).showTimePoint(frame());
        if (std::ranges::count(labelSet(), moved.name(), &LabelInfo::evidence) > 0) outdateResult();
    });
}

void Document::removeImage(const std::string& name) {
    editEveryFrame("Remove image", [&] {
        std::erase_if(now_.work.images, [&](const CaseImage& held) { return held.name() == name; });
        if (std::ranges::count(labelSet(), name, &LabelInfo::evidence) > 0) outdateResult();
    });
}

}  // namespace limn
