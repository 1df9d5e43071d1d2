#pragma once

#include <span>
#include <vector>

#include <unordered_map>
#include "core/display/intensity_window.h"
#include "core/display/slice_window.h"
#include "core/display/stack_slice.h"
#include "core/volume/label_set.h"
#include "core/volume/label_volume.h"

// Pictures of the visible part of one slice. Each costs what that part holds, not what the volume does.

namespace limn {

struct Rgba {
    std::uint8_t red = 0, green = 0, blue = 0, alpha = 0;

    constexpr bool operator==(const Rgba&) const = default;
};

constexpr Rgba opaque(const Colour& colour) {
    return {colour.red, colour.green, colour.blue, 255};
}
/// What one colour gives on another.
Rgba over(const Rgba& top, const Rgba& bottom);

/// The colour of each id, kBackgroundStroke included. Hidden labels have no alpha.
class Palette {
public:
    /// Hides all.
    Palette() = default;
    explicit Palette(const LabelSet& names);

    Rgba operator[](Label id) const;
    void set(Label id, const Rgba& colour) { listed_[id] = colour; }
    /// With all labels but these hidden, and all objects but these unless they are to stay.
    Palette only(const std::set<Label>& ids, bool objectsStay) const;

    bool operator==(const Palette&) const = default;

private:
    std::unordered_map<Label, Rgba> listed_;
    /// Whether the other ids are objects on show.
    bool objects_ = false;
};

/// Of a stack, this waits for the disk.
std::vector<Rgba> greyPicture(const Image& image, const SliceWindow& part, const IntensityWindow& window);
std::vector<Rgba> greyPicture(const StackSlice& slice, const IntensityWindow& window);

std::vector<Label> sampleSlice(const LabelVolume& volume, const SliceWindow& part);

/// Where only the first of two sets has a label, where only the second has, and where they have different
/// ones.
inline constexpr std::array<Rgba, 3> kDifferenceColours{
    {{255, 96, 64, 255}, {64, 208, 255, 255}, {255, 240, 90, 255}}};

/// Samples of one SliceWindow. A layer that is empty is not drawn.
struct OverlayLayers {
    /// One for each layer of labels.
    std::vector<std::vector<Label>> labels;
    std::vector<Label> highlight, uncertainty, scribbles;
    /// The strokes of the other layers, which are drawn faintly beneath.
    std::vector<std::vector<Label>> otherScribbles;
    /// What a tool would do, and from 1 on, a number in kDifferenceColours.
    std::vector<Label> preview, differences;
    std::int64_t columns = 1;
};

/// What lies over the image: the labels' fill, and on it the other layers. Background strokes are
/// striped, so that no label's colour can be taken for one.
std::vector<Rgba> overlayPicture(const OverlayLayers& layers, std::int64_t pixels, const Palette& palette,
                                 double fillOpacity);

/// Dims the uncertainty that has little beside it, so that patches stand out from the rim that every label
/// has.
std::vector<Label> withoutRims(const std::vector<Label>& uncertainty, std::int64_t columns);

/// A straight piece of a label's outline, along the edges of pixels.
struct OutlineSegment {
    /// Whether it runs along a row, from column `from` to column `to`, at the top of row `at`. Otherwise
    /// rows and columns swap parts.
    bool alongRow = false;
    /// 1 if the label lies on the side of higher `at`, otherwise -1.
    int inward = 1;
    std::int64_t at = 0, from = 0, to = 0;
    Label label = kNoLabel;
};

std::vector<OutlineSegment> outlinesOf(std::span<const Label> labels, const SliceWindow& part);

}  // namespace limn
