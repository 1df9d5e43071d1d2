#include "core/display/slice_picture.h"

namespace limn {
namespace {

constexpr Rgba kUncertaintyColour{255, 64, 200, 255}, kBackgroundStrokeColour{240, 242, 246, 255};
constexpr Rgba kHighlight{255, 255, 255, 90}, kPreview{70, 255, 150, 120}, kStripe{20, 22, 28, 255};
constexpr int kStrokeAlpha = 225, kOtherStrokeAlpha = 95, kGreatestUncertaintyAlpha = 210,
              kMostDifferenceAlpha = 56;

Rgba withAlpha(Rgba colour, int alpha) {
    colour.alpha = colour.alpha == 0 ? 0 : static_cast<std::uint8_t>(alpha);
    return colour;
}

/// Joins the unit edges on one side of a line between pixels into segments.
struct OpenSegment {
    Label label = kNoLabel;
    std::int64_t from = 0;

    void extend(Label next, OutlineSegment line, std::vector<OutlineSegment>& out) {
        if (next == label) return;
        line.from = from;
        line.label = label;
        if (label != kNoLabel) out.push_back(line);
        *this = {next, line.to};
    }
};

}  // namespace

Rgba over(const Rgba& top, const Rgba& bottom) {
    if (top.alpha == 0 || bottom.alpha == 0) return top.alpha == 0 ? bottom : top;
    const int rest = bottom.alpha * (255 - top.alpha) / 255, alpha = top.alpha + rest;
    const auto mix = [&](int a, int b) {
        return static_cast<std::uint8_t>((a * top.alpha + b * rest) / alpha);
    };
    return {mix(top.red, bottom.red), mix(top.green, bottom.green), mix(top.blue, bottom.blue),
            static_cast<std::uint8_t>(alpha)};
}

Palette::Palette(const LabelSet& names) : objects_(names.objects() && names.objects()->visible) {
    set(kNoLabel, {});
    set(kBackgroundStroke, kBackgroundStrokeColour);
    for (const LabelInfo& label : names)
        set(label.id, withAlpha(opaque(label.colour), label.visible ? 255 : 0));
}

Rgba Palette::operator[](Label id) const {
    if (const auto found = listed_.find(id); found != listed_.end()) return found->second;
    return objects_ ? opaque(defaultColour(id)) : Rgba{};
}

Palette Palette::only(const std::set<Label>& ids, bool objectsStay) const {
    Palette few = *this;
    few.objects_ = objects_ && objectsStay;
    for (auto& [id, colour] : few.listed_) {
        if (id != kBackgroundStroke) colour.alpha = 0;
    }
    for (const Label id : ids) few.set(id, (*this)[id]);
    return few;
}

std::vector<Rgba> overlayPicture(const OverlayLayers& layers, std::int64_t pixels, const Palette& palette,
                                 double fillOpacity) {
    std::vector<Rgba> picture(pixels);
    const auto lay = [&](const std::vector<Label>& layer, const auto& colourOf) {
        Rgba own;
        for (std::size_t i = 0; i < layer.size(); ++i) {
            if (layer[i] == 0) continue;
            if (i == 0 || layer[i] != layer[i - 1]) own = colourOf(layer[i]);
            Rgba colour = own;
            if (layer[i] == kBackgroundStroke && (i / layers.columns + i % layers.columns) % 4 == 0)
                colour = withAlpha(kStripe, colour.alpha);
            picture[i] = over(colour, picture[i]);
        }
    };
    const int fillAlpha = static_cast<int>(fillOpacity * 255);
    for (const std::vector<Label>& labels : layers.labels)
        lay(labels, [&](Label label) { return withAlpha(palette[label], fillAlpha); });
    // A faint tint takes the fill's place, since the anatomy there is what the user must judge.
    for (std::size_t i = 0; i < layers.differences.size(); ++i) {
        if (const Label kind = layers.differences[i]; kind != 0)
            picture[i] =
                withAlpha(kDifferenceColours.at(kind - 1), std::min(fillAlpha, kMostDifferenceAlpha));
    }
    lay(layers.highlight, [](Label) { return kHighlight; });
    lay(layers.preview, [](Label) { return kPreview; });
    lay(layers.uncertainty, [](Label uncertainty) {
        return withAlpha(kUncertaintyColour, static_cast<int>(uncertainty) * kGreatestUncertaintyAlpha / 255);
    });
    for (const std::vector<Label>& strokes : layers.otherScribbles)
        lay(strokes, [&](Label stroke) { return withAlpha(palette[stroke], kOtherStrokeAlpha); });
    lay(layers.scribbles, [&](Label stroke) { return withAlpha(palette[stroke], kStrokeAlpha); });
    return picture;
}

std::vector<Label> withoutRims(const std::vector<Label>& uncertainty, std::int64_t columns) {
    // A band three pixels wide stays whole.
    constexpr double kFull = 15 * 160;
    const Box picture = Box::of({columns, std::ssize(uncertainty) / columns, 1});
    std::vector<Label> dimmed = uncertainty;
    forEachVoxel(picture, [&](const Index3& at) {
        Label& own = dimmed[picture.offsetOf(at)];
        if (own == 0) return;
        double around = 0;
        forEachVoxel(Box::ofVoxel(at).grown({2, 2, 0}).intersected(picture),
                     [&](const Index3& near) { around += uncertainty[picture.offsetOf(near)]; });
        own = static_cast<Label>(own * std::min(1.0, around / kFull));
    });
    return dimmed;
}

std::vector<OutlineSegment> outlinesOf(std::span<const Label> labels, const SliceWindow& part) {
    std::vector<OutlineSegment> outlines;
    if (labels.empty()) return outlines;
    const std::int64_t columns = part.columns(), rows = part.rows();

    // One pass over the rows, with a margin of background, that follows the lines between columns as it goes.
    std::vector<Label> above(columns + 2), here(columns + 2);
    std::vector<std::array<OpenSegment, 2>> columnLines(columns + 1);
    for (std::int64_t row = 0; row <= rows; ++row) {
        std::swap(above, here);
        std::ranges::fill(here, kNoLabel);
        if (row < rows) std::ranges::copy(labels.subspan(row * columns, columns), here.begin() + 1);
        std::array<OpenSegment, 2> rowLine;
        for (std::int64_t column = 0; column <= columns; ++column) {
            const Label centre = here[column + 1], left = here[column], up = above[column + 1];
            if (centre == left && centre == up && centre == above[column]) continue;
            const auto edge = [](Label inside, Label outside) {
                return inside == outside ? kNoLabel : inside;
            };
            rowLine[0].extend(edge(centre, up), {true, 1, row, 0, column}, outlines);
            rowLine[1].extend(edge(up, centre), {true, -1, row, 0, column}, outlines);
            columnLines[column][0].extend(edge(centre, left), {false, 1, column, 0, row}, outlines);
            columnLines[column][1].extend(edge(left, centre), {false, -1, column, 0, row}, outlines);
        }
    }
    return outlines;
}

}  // namespace limn
