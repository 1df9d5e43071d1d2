#pragma once

#include <filesystem>

#include "core/display/slice_picture.h"

namespace limn {

inline constexpr Rgba kFigureGround{0, 0, 0, 255}, kFigureText{255, 255, 255, 255};

/// An opaque picture, row by row from the top. What is drawn beyond its edge is left out.
struct Bitmap {
    Bitmap() = default;
    Bitmap(int across, int down)
        : width(across), height(down), pixels(static_cast<std::size_t>(across) * down, kFigureGround) {}

    void blend(int x, int y, const Rgba& colour);
    void fill(int left, int top, int across, int down, const Rgba& colour);
    void paste(int left, int top, const Bitmap& part);

    /// With no text or date in it. Throws OutputError, and InputError unless the name ends in .png.
    void writePng(const std::filesystem::path& file) const;

    int width = 0, height = 0;
    std::vector<Rgba> pixels;
};

/// Throws the InputError that writePng() would.
void checkPngName(const std::filesystem::path& file);

}  // namespace limn
