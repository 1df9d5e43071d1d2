#include "core/io/dicom/segmentation.h"

// Between sRGB and CIELAB under the D65 white, as dcmqi and highdicom convert.

namespace limn::dicom {
namespace {

using Triple = std::array<double, 3>;
using Matrix = std::array<Triple, 3>;

constexpr Matrix kToXyz{{{0.4124564, 0.3575761, 0.1804375},
                         {0.2126729, 0.7151522, 0.0721750},
                         {0.0193339, 0.1191920, 0.9503041}}};
constexpr Matrix kToRgb{{{3.2404542, -1.5371385, -0.4985314},
                         {-0.9692660, 1.8760108, 0.0415560},
                         {0.0556434, -0.2040259, 1.0572252}}};
constexpr Triple kWhite{0.95047, 1, 1.08883};
constexpr double kKnee = 6.0 / 29;

Triple times(const Matrix& matrix, const Triple& v) {
    Triple product{};
    for (std::size_t i = 0; i < 3; ++i)
        product[i] = matrix[i][0] * v[0] + matrix[i][1] * v[1] + matrix[i][2] * v[2];
    return product;
}

template <typename T>
T scaled(double fraction) {
    return static_cast<T>(std::lround(std::clamp(fraction, 0.0, 1.0) * std::numeric_limits<T>::max()));
}

}  // namespace

Lab labOf(const Colour& colour) {
    Triple rgb{colour.red / 255.0, colour.green / 255.0, colour.blue / 255.0};
    for (double& c : rgb) c = c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4);
    Triple f = times(kToXyz, rgb);
    for (std::size_t i = 0; i < 3; ++i) {
        const double t = f[i] / kWhite[i];
        f[i] = t > kKnee * kKnee * kKnee ? std::cbrt(t) : t / (3 * kKnee * kKnee) + 4.0 / 29;
    }
    return {scaled<std::uint16_t>((116 * f[1] - 16) / 100),
            scaled<std::uint16_t>((500 * (f[0] - f[1]) + 128) / 255),
            scaled<std::uint16_t>((200 * (f[1] - f[2]) + 128) / 255)};
}

Colour colourOf(const Lab& lab) {
    const double y = (lab[0] / 655.35 + 16) / 116;
    Triple xyz{y + (lab[1] / 257.0 - 128) / 500, y, y - (lab[2] / 257.0 - 128) / 200};
    for (std::size_t i = 0; i < 3; ++i) {
        const double f = xyz[i];
        xyz[i] = kWhite[i] * (f > kKnee ? f * f * f : 3 * kKnee * kKnee * (f - 4.0 / 29));
    }
    Triple rgb = times(kToRgb, xyz);
    for (double& c : rgb) c = c <= 0.0031308 ? 12.92 * c : 1.055 * std::pow(c, 1 / 2.4) - 0.055;
    return {scaled<std::uint8_t>(rgb[0]), scaled<std::uint8_t>(rgb[1]), scaled<std::uint8_t>(rgb[2])};
}

}  // namespace limn::dicom
