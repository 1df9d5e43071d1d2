#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace limn {

/// Welford's running mean and variance, of the finite values.
struct RunningValues {
    double count = 0, mean = 0, squares = 0;
    double least = std::numeric_limits<double>::infinity(), most = -least;

    void add(double value) {
        if (!std::isfinite(value)) return;
        const double step = value - mean;
        mean += step / ++count;
        squares += step * (value - mean);
        least = std::min(least, value);
        most = std::max(most, value);
    }

    /// Of the population.
    double deviation() const { return std::sqrt(squares / count); }
};

}  // namespace limn
