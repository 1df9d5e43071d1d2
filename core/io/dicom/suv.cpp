#include "core/io/dicom/suv.h"

#include <cmath>
#include <utility>

#include "core/io/text.h"

namespace limn::dicom {
namespace {

constexpr double kDay = 86400;
constexpr std::size_t kDateLength = 8;

/// Of HHMMSS.FFFFFF, which may end early, and have colons or an offset from UTC.
std::optional<double> secondsOf(std::string_view time) {
    std::string digits(time.substr(0, time.find_first_of("+-")));
    std::erase(digits, ':');
    if (digits.size() < 4) return std::nullopt;
    const auto hours = parseNumber(digits.substr(0, 2)), minutes = parseNumber(digits.substr(2, 2));
    if (!hours || !minutes) return std::nullopt;
    return *hours * 3600 + *minutes * 60 + parseNumber(digits.substr(4)).value_or(0);
}

/// From one time of day to the next time that the clock shows the other. Dates are often shifted or removed.
double elapsed(double from, double to) {
    return std::fmod(to - from + kDay, kDay);
}

}  // namespace

void SuvFactor::add(const DataSet& data) {
    if (data.text(kModality) != "PT") return;
    // A series that was processed later has that time, so the earlier of these is the scan's start.
    for (const Attribute& attribute : {kSeriesTime, kAcquisitionTime}) {
        const std::optional<double> time = secondsOf(data.text(attribute));
        if (time && (!start_ || elapsed(*time, *start_) < kDay / 2)) start_ = time;
    }
    if (std::exchange(seen_, true)) return;

    const std::string_view units = data.text(kUnits), decay = data.text(kDecayCorrection);
    if (units == "GML" && (data.text(kSuvType).empty() || data.text(kSuvType) == "BW")) given_ = 1;
    if (units == "CNTS" && data.text(kPhilipsCreator) == "Philips PET Private Group")
        given_ = data.number(kPhilipsSuvScale, 0);
    const bool corrected = data.text(kCorrectedImage).find("ATTN") != std::string_view::npos;
    if (units != "BQML" || !corrected || (decay != "START" && decay != "ADMIN")) return;
    const DataSet tracer = data.firstItem(kRadiopharmaceuticals);
    perDose_ = 1000 * data.number(kPatientWeight, 0) / tracer.number(kTotalDose, 0);
    decays_ = decay == "START";
    halfLife_ = tracer.number(kHalfLife, 0);
    const std::string_view dateTime = tracer.text(kInjectionDateTime);
    injection_ =
        secondsOf(dateTime.size() > kDateLength ? dateTime.substr(kDateLength) : tracer.text(kInjectionTime));
}

std::optional<double> SuvFactor::value() const {
    double factor = given_.value_or(perDose_);
    if (decays_) {
        // With a tracer that lasts for days, the time of day does not say how long it has decayed.
        if (!injection_ || !start_ || halfLife_ <= 0 || halfLife_ > kDay / 8) return std::nullopt;
        const double waited = elapsed(*injection_, *start_);
        // A dynamic scan starts just before the injection.
        factor *= std::exp2((waited > kDay - 3600 ? waited - kDay : waited) / halfLife_);
        if (waited > kDay / 2 && waited <= kDay - 3600) return std::nullopt;
    }
    return std::isfinite(factor) && factor > 0 ? std::optional(factor) : std::nullopt;
}

}  // namespace limn::dicom
