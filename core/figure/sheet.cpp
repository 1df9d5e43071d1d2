#include "core/figure/sheet.h"

#include <algorithm>
#include <format>

#include "core/figure/lettering.h"
#include "core/io/text.h"

namespace limn {
namespace {

constexpr int kLeastTilePixels = 32, kLeastTextPixels = 12;
constexpr double kMostPixels = 150e6;
constexpr std::size_t kMostLegendEntries = 40;

/// Each name and colour once. Of too many, the smallest are only counted, in an entry that has no id.
std::vector<LegendEntry> legendOf(std::span<const Tile> tiles) {
    std::map<std::tuple<std::string, int, int, int>, LegendEntry> known;
    for (const Tile& tile : tiles) {
        for (const LegendEntry& entry : tile.labels) {
            const auto [held, isNew] = known.try_emplace(
                {entry.name, entry.colour.red, entry.colour.green, entry.colour.blue}, entry);
            if (!isNew) held->second.size += entry.size;
        }
    }
    std::vector<LegendEntry> entries;
    entries.reserve(known.size());
    for (const auto& entry : known) entries.push_back(entry.second);
    std::ranges::stable_sort(entries, std::greater(), &LegendEntry::size);
    entries.resize(std::min(entries.size(), kMostLegendEntries));
    std::ranges::stable_sort(entries, {}, &LegendEntry::id);
    if (known.size() > entries.size())
        entries.push_back({.name = std::format("and {} smaller", known.size() - entries.size())});
    return entries;
}

/// In columns of equal width.
Bitmap drawLegend(const std::vector<LegendEntry>& entries, const Lettering& font, int width) {
    if (entries.empty()) return {};
    const int line = font.height(), patch = line * 2 / 3, pitch = line * 5 / 4,
              count = static_cast<int>(entries.size());
    int widest = 0;
    for (const LegendEntry& entry : entries) widest = std::max(widest, font.widthOf(entry.name));
    const int cell = std::min(widest + 2 * line, width - line), fitting = std::max(1, (width - line) / cell),
              rows = (count + fitting - 1) / fitting, columns = (count + rows - 1) / rows;
    Bitmap legend(width, rows * pitch + line * 3 / 4);
    for (int number = 0; const LegendEntry& entry : entries) {
        const int left = (width - columns * cell + line) / 2 + number / rows * cell,
                  top = line / 2 + number % rows * pitch;
        ++number;
        if (entry.id != kNoLabel)
            legend.fill(left, top + (line - patch) / 2, patch, patch, opaque(entry.colour));
        font.draw(legend, left + line, top, font.shortened(entry.name, cell - 2 * line));
    }
    return legend;
}

}  // namespace

Sheet::Sheet(int tiles, int columns, double aspect, int width)
    : width_(width),
      columns_(columns),
      rows_((tiles + columns - 1) / columns),
      gap_(std::max(2, width / 400)),
      tileWidth_((width - gap_ * (columns - 1)) / columns),
      tileHeight_(static_cast<int>(std::lround(tileWidth_ * std::clamp(aspect, 0.1, 10.0)))),
      textHeight_(std::max(kLeastTextPixels, std::min(width / 45, std::min(tileWidth_, tileHeight_) / 11))) {
    if (width < kLeastWidth || width > kMostWidth)
        throw InputError(std::format("A figure is {} to {} pixels wide", kLeastWidth, kMostWidth),
                         "Choose such a width");
    if (std::min(tileWidth_, tileHeight_) < kLeastTilePixels)
        throw InputError("The figure's pictures would be too small to see", "Make it wider, or show fewer");
    requireRoom();
}

void Sheet::requireRoom() const {
    if (1.0 * width_ * rows_ * tileHeight_ > kMostPixels)
        throw InputError(std::format("A figure has at most {} million pixels", kMostPixels / 1e6),
                         "Make it narrower, or show fewer pictures");
}

Sheet Sheet::repeated(int count) const {
    constexpr double kWidthOverHeight = 1.5;
    Sheet all = *this;
    all.textHeight_ = textHeight_ * 5 / 4;
    all.gap_ = textHeight_ / 2;
    all.ground_ = {90, 90, 90, 255};
    all.tileWidth_ = width_;
    all.tileHeight_ = tilesHeight() + all.textHeight_ * 3 / 2;
    const auto square =
        static_cast<int>(std::lround(std::sqrt(kWidthOverHeight * count * all.tileHeight_ / width_)));
    all.columns_ = std::clamp(square, 1, count);
    all.rows_ = (count + all.columns_ - 1) / all.columns_;
    all.width_ = all.columns_ * (width_ + all.gap_) - all.gap_;
    all.requireRoom();
    return all;
}

double Sheet::lineWidth() const {
    return std::min(width_ / 1100.0, tileWidth_ / 350.0);
}

Bitmap Sheet::assemble(std::span<const Tile> tiles, Legend legend, Warnings& warnings) const {
    const Lettering font(textHeight());
    const std::vector<LegendEntry> entries =
        legend == Legend::Yes ? legendOf(tiles) : std::vector<LegendEntry>();
    const Bitmap key = drawLegend(entries, font, width_);
    const int height = tilesHeight(), margin = font.height() / 3;
    Bitmap figure(width_, height + key.height);
    figure.fill(0, 0, width_, height, ground_);
    figure.paste(0, height, key);
    std::vector<std::string> unshown;
    for (int number = 0; const Tile& tile : tiles) {
        const int left = number % columns_ * (tileWidth_ + gap_),
                  top = number / columns_ * (tileHeight_ + gap_);
        ++number;
        figure.paste(left, top, tile.picture);
        font.draw(figure, left + margin, top + margin, font.shortened(tile.caption, tileWidth_ - 2 * margin));
        if (!font.canShow(tile.caption)) unshown.push_back(singleLine(tile.caption));
    }
    for (const LegendEntry& entry : entries) {
        if (!font.canShow(entry.name)) unshown.push_back(singleLine(entry.name));
    }
    if (!unshown.empty())
        warnings.push_back("The figure's font lacks letters of these names, and shows boxes for them: " +
                           someOf(unshown) + ".");
    return figure;
}

}  // namespace limn
