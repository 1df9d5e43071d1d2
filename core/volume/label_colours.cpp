#include "core/volume/label_colours.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace limn {
namespace {

/// More colours than this cannot all be told apart, however they are chosen.
constexpr std::size_t kMostApart = 256;
constexpr double kClearlyOther = 0.08, kVeryOther = 0.16;

/// Okabe and Ito's palette, with violet in place of its black.
constexpr std::array<Colour, 8> kFirstColours{{{230, 159, 0},
                                               {86, 180, 233},
                                               {0, 158, 115},
                                               {240, 228, 66},
                                               {204, 121, 167},
                                               {0, 114, 178},
                                               {213, 94, 0},
                                               {153, 119, 255}}};

struct Oklab {
    explicit Oklab(const Colour& colour) {
        const double red = linearLight(colour.red), green = linearLight(colour.green),
                     blue = linearLight(colour.blue);
        const double l = std::cbrt(0.4122214708 * red + 0.5363325363 * green + 0.0514459929 * blue),
                     m = std::cbrt(0.2119034982 * red + 0.6806995451 * green + 0.1073969566 * blue),
                     s = std::cbrt(0.0883024619 * red + 0.2817188376 * green + 0.6299787005 * blue);
        lightness = 0.2104542553 * l + 0.7936177850 * m - 0.0040720468 * s;
        a = 1.9779984951 * l - 2.4285922050 * m + 0.4505937099 * s;
        b = 0.0259040371 * l + 0.7827717662 * m - 0.8086757660 * s;
    }

    double squaredDistanceTo(const Oklab& other) const {
        const double dl = lightness - other.lightness, da = a - other.a, db = b - other.b;
        return dl * dl + da * da + db * db;
    }

    double lightness, a, b;
};

/// Hands out the colour that lies farthest from all that are taken.
class ColourStock {
public:
    ColourStock() {
        constexpr double kDarkest = 0.5, kGreyest = 0.09;
        for (int code = 0; code < 1 << 12; ++code) {
            const auto channel = [&](int shift) {
                return static_cast<std::uint8_t>((code >> shift & 15) * 17);
            };
            const Colour colour{channel(8), channel(4), channel(0)};
            if (const Oklab seen(colour); seen.lightness > kDarkest && std::hypot(seen.a, seen.b) > kGreyest)
                stock_.push_back({colour, seen});
        }
    }

    void take(const Colour& colour) {
        const Oklab seen(colour);
        for (Candidate& one : stock_) {
            one.beforeLast = std::exchange(one.last, one.seen.squaredDistanceTo(seen));
            one.nearest = std::min(one.nearest, one.last);
        }
    }

    /// Labels that follow each other, as ribs do, tend to touch. So it differs much from the last two.
    Colour takeFarthest() {
        const Colour colour =
            std::ranges::max(stock_, {}, [](const Candidate& one) {
                return std::min(one.last, one.beforeLast) > kVeryOther * kVeryOther ? one.nearest : 0;
            }).colour;
        take(colour);
        return colour;
    }

private:
    struct Candidate {
        Colour colour;
        Oklab seen;
        /// Squared distances to the colours that are taken.
        double nearest = 1, last = 1, beforeLast = 1;
    };

    std::vector<Candidate> stock_;
};

/// Golden-ratio steps keep neighbouring ids far apart in hue, and lightness varies too.
Colour byGoldenRatio(Label id) {
    const double hue = 6 * std::fmod(id * 0.6180339887498949, 1.0), value = 255 - 40 * (id % 3);
    const auto channel = [&](double phase) {
        const double turn = std::fmod(phase + hue, 6.0);
        return static_cast<std::uint8_t>(value * (1 - 0.7 * std::clamp(std::min(turn, 4 - turn), 0.0, 1.0)));
    };
    return {channel(5), channel(3), channel(1)};
}

}  // namespace

double linearLight(std::uint8_t channel) {
    const double share = channel / 255.0;
    return share <= 0.04045 ? share / 12.92 : std::pow((share + 0.055) / 1.055, 2.4);
}

Colour defaultColour(Label id) {
    if (id == kNoLabel) return {};
    if (id <= kFirstColours.size()) return kFirstColours[id - 1];
    if (id > kMostApart) return byGoldenRatio(id);
    static const std::vector<Colour> kApart = [] {
        ColourStock stock;
        std::vector<Colour> colours(kFirstColours.begin(), kFirstColours.end());
        for (const Colour& colour : colours) stock.take(colour);
        while (colours.size() < kMostApart) colours.push_back(stock.takeFarthest());
        return colours;
    }();
    return kApart[id - 1];
}

double distanceBetween(const Colour& a, const Colour& b) {
    return std::sqrt(Oklab(a).squaredDistanceTo(Oklab(b)));
}

Colour freeColour(const LabelSet& labels, Label id) {
    const Colour usual = defaultColour(id);
    const auto clashes = [&](const LabelInfo& other) {
        return other.colour != defaultColour(other.id) &&
               distanceBetween(other.colour, usual) < kClearlyOther;
    };
    if (labels.size() >= kMostApart || std::ranges::none_of(labels, clashes)) return usual;
    LabelSet more = labels;
    more.ensure(id);
    return withColoursApart(more, {id}).describe(id).colour;
}

LabelSet withColoursApart(LabelSet labels, const std::set<Label>& ids) {
    const bool choosy = labels.size() <= kMostApart;
    ColourStock stock;
    for (const LabelInfo& label : labels) {
        if (choosy && !ids.contains(label.id)) stock.take(label.colour);
    }
    for (const Label id : ids) {
        if (!labels.contains(id)) continue;
        LabelInfo label = labels.describe(id);
        label.colour = choosy ? stock.takeFarthest() : defaultColour(id);
        labels.put(std::move(label));
    }
    return labels;
}

}  // namespace limn
