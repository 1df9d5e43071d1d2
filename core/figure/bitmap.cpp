#include "core/figure/bitmap.h"

#include <png.h>

#include "core/base/error.h"
#include "core/io/atomic_file.h"
#include "core/io/text.h"

namespace limn {

void Bitmap::blend(int x, int y, const Rgba& colour) {
    if (x < 0 || y < 0 || x >= width || y >= height) return;
    Rgba& pixel = pixels[static_cast<std::size_t>(y) * width + x];
    pixel = over(colour, pixel);
}

void Bitmap::fill(int left, int top, int across, int down, const Rgba& colour) {
    for (int y = top; y < top + down; ++y) {
        for (int x = left; x < left + across; ++x) blend(x, y, colour);
    }
}

void Bitmap::paste(int left, int top, const Bitmap& part) {
    auto pixel = part.pixels.begin();
    for (int y = 0; y < part.height; ++y) {
        for (int x = 0; x < part.width; ++x) blend(left + x, top + y, *pixel++);
    }
}

void Bitmap::writePng(const std::filesystem::path& file) const {
    checkPngName(file);
    // Journals ask for pictures with no alpha channel.
    std::vector<std::uint8_t> channels;
    channels.reserve(3 * pixels.size());
    for (const Rgba& pixel : pixels) channels.insert(channels.end(), {pixel.red, pixel.green, pixel.blue});
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = static_cast<png_uint_32>(width),
                    .height = static_cast<png_uint_32>(height),
                    .format = PNG_FORMAT_RGB};
    AtomicFile out(file);
    out.writeWith([&](const std::filesystem::path& part) {
        return png_image_write_to_file(&image, part.c_str(), 0, channels.data(), 0, nullptr) != 0;
    });
    out.commit();
}

void checkPngName(const std::filesystem::path& file) {
    if (lowered(file.extension().string()) != ".png")
        throw InputError(file, "A figure is written as PNG", "End the name with .png");
}

}  // namespace limn
