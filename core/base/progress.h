#pragma once

#include <functional>
#include <stop_token>

#include "core/base/error.h"

namespace limn {

/// Throws Cancelled once a stop has been requested.
inline void throwIfStopped(const std::stop_token& stop) {
    if (stop.stop_requested()) throw Cancelled();
}

/// How long work reports to, and is stopped by, whoever started it. The default does neither.
struct Progress {
    std::stop_token stop;
    std::function<void(double)> onFraction;  ///< Called on the working thread, with 0 to 1.

    /// Throws Cancelled once a stop has been requested.
    void report(double fraction) const {
        throwIfStopped(stop);
        if (onFraction) onFraction(fraction);
    }

    /// The progress of one step, which spans `from` to `to` of the whole. Must not outlive this.
    Progress part(double from, double to) const {
        return {stop, [this, from, to](double fraction) { report(from + (to - from) * fraction); }};
    }
};

}  // namespace limn
