#pragma once

#include <string>

#include "core/base/error.h"
#include "core/figure/bitmap.h"

namespace limn {

struct LegendEntry {
    /// For the order.
    Label id = kNoLabel;
    std::string name;
    Colour colour;
    /// How much of the label is seen, by any measure.
    std::int64_t size = 0;
};

/// One picture of a figure.
struct Tile {
    Bitmap picture;
    std::vector<LegendEntry> labels;
    /// For its top left corner. May be empty.
    std::string caption;
};

/// How a figure's tiles lie: in rows, with the legend beneath.
class Sheet {
public:
    static constexpr int kLeastWidth = 200, kMostWidth = 10000;

    /// `aspect` is a tile's height over its width. Throws InputError if the figure would be too large, or its
    /// tiles too small.
    Sheet(int tiles, int columns, double aspect, int width);

    /// For so many figures like this one, each with room for a caption above it. Throws InputError as above.
    Sheet repeated(int count) const;

    int tileWidth() const { return tileWidth_; }
    int tileHeight() const { return tileHeight_; }
    /// Both in pixels, and in proportion to the figure.
    int textHeight() const { return textHeight_; }
    double lineWidth() const;

    enum class Legend : bool { No, Yes };
    /// Warns of names that the font cannot show.
    Bitmap assemble(std::span<const Tile> tiles, Legend legend, Warnings& warnings) const;

private:
    int tilesHeight() const { return rows_ * (tileHeight_ + gap_) - gap_; }
    void requireRoom() const;

    int width_, columns_, rows_, gap_, tileWidth_, tileHeight_, textHeight_;
    /// What shows between the tiles.
    Rgba ground_ = kFigureGround;
};

}  // namespace limn
