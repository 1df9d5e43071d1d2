#include "core/io/dicom/frame_times.h"

#include <algorithm>
#include <cmath>

namespace limn::dicom {
namespace {

/// Of a time of day that was read as the number HHMMSS.
double secondsOfDay(double digits) {
    return std::floor(digits / 10000) * 3600 + std::fmod(std::floor(digits / 100), 100) * 60 +
           std::fmod(digits, 100);
}

}  // namespace

std::optional<TimeAxis> timeOfFrames(const Stack& stack, std::span<const std::size_t> slices) {
    const auto count = static_cast<int>(slices.size());
    const auto timeAt = [&](int frame) -> const SliceTime& { return stack.slices[slices[frame]].time; };
    const auto isNewPoint = [&](int frame) { return timeAt(frame).point() != timeAt(frame - 1).point(); };
    // Echoes, or magnitude and phase, share a time point.
    int together = 1;
    while (together < count && !isNewPoint(together)) ++together;
    if (together == count) {
        const bool areEchoes = timeAt(0).echo != timeAt(count - 1).echo;
        return areEchoes || count == 1 ? std::optional(TimeAxis()) : std::nullopt;
    }
    for (int frame = 1; frame < count; ++frame) {
        if (count % together != 0 || isNewPoint(frame) != (frame % together == 0)) return std::nullopt;
    }

    TimeAxis time{count / together, together * stack.format.samples};
    for (double (*clock)(const SliceTime&) :
         {+[](const SliceTime& at) { return at.trigger / 1000; },
          +[](const SliceTime& at) { return at.reference / 1000; },
          +[](const SliceTime& at) { return secondsOfDay(at.acquisitionTime); }}) {
        time.seconds.clear();
        for (int frame = 0; frame < count; frame += together)
            time.seconds.push_back(clock(timeAt(frame)) - clock(timeAt(0)));
        if (std::ranges::adjacent_find(time.seconds, std::greater_equal()) == time.seconds.end()) return time;
    }
    time.seconds.clear();
    return time;
}

}  // namespace limn::dicom
