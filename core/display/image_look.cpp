#include "core/display/image_look.h"

#include <algorithm>

namespace limn {
namespace {

bool showsUptake(const CaseImage& image) {
    std::string name = image.name();
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return image.modality == "PT" || image.modality == "NM" || name == "pet" || name == "pt" || name == "suv";
}

}  // namespace

ImageLook ImageLook::of(const CaseImage& image, int number) {
    constexpr int kFirstHue = static_cast<int>(ColourMap::Green), kHues = kColourMapNames.size() - kFirstHue;
    ImageLook look{image.name(), image.voxels, image.modality == "CT" ? "HU" : "", image.inverted};
    if (image.suvFactor) {
        look.voxels = std::make_shared<const Image>(image.voxels->scaledBy(*image.suvFactor));
        look.unit = "SUV";
    }
    look.window = initialWindow(*look.voxels);
    if (number > 0)
        look.usualWhenFused =
            showsUptake(image) ? ColourMap::Hot : static_cast<ColourMap>(kFirstHue + (number - 1) % kHues);
    return look;
}

std::vector<Rgba> pictureOf(std::span<const ImageLook> images, const SliceWindow& part) {
    const auto grey = [&](const ImageLook& image) {
        return greyPicture(*image.voxels, part, image.shadedWindow());
    };
    std::vector<Rgba> picture = grey(images.front());
    colourise(picture, images.front().colours(false));
    for (const ImageLook& image : images.subspan(1)) {
        if (image.opacity > 0) fuse(picture, grey(image), image.colours(true), image.opacity);
    }
    return picture;
}

}  // namespace limn
