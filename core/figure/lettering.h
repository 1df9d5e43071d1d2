#pragma once

#include <memory>
#include <string_view>

#include "core/figure/bitmap.h"

namespace limn {

/// Draws UTF-8 in the built-in font, DejaVu Sans, so that a figure looks the same on every machine. One
/// thread uses it at a time.
class Lettering {
public:
    /// Of a line, in pixels.
    explicit Lettering(int height);
    ~Lettering();

    int height() const { return height_; }
    int widthOf(std::string_view text) const;
    /// Whether the font has all its letters.
    bool canShow(std::string_view text) const;
    /// The text, or as much of its start and its end as fits.
    std::string shortened(std::string_view text, int width) const;
    /// White with a dark rim, which reads on any image.
    void draw(Bitmap& bitmap, int left, int top, std::string_view text) const;

private:
    struct Font;

    int height_;
    std::unique_ptr<Font> font_;
};

}  // namespace limn
