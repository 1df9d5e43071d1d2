#include "core/learn/training/optimiser.h"

#include <cmath>
#include <numeric>

#include "core/base/parallel.h"
#include "core/learn/training/convolution.h"

namespace limn {
namespace {

using Values = std::vector<float>;

constexpr float kMomentum = 0.9F, kWeightDecay = 0.1F, kLargestGradient = 2;
constexpr float kFirstDecay = 0.9F, kSecondDecay = 0.98F;

/// Brings the singular values near 1. The Newton-Schulz iteration runs on the small Gram matrix alone.
Values orthogonalised(const Values& matrix, std::int64_t rows) {
    constexpr int kIterations = 5;
    constexpr float kLinear = 3.4445F, kCubic = -4.775F, kQuintic = 2.0315F;
    const std::int64_t columns = std::ssize(matrix) / rows;
    const auto product = [rows](const Values& a, const Values& b) {
        Values out(b.size());
        multiply(rows, std::ssize(b) / rows, rows, a.data(), b.data(), Transposed::No, out.data());
        return out;
    };
    Values gram(rows * rows), factor(rows * rows);
    multiply(rows, rows, columns, matrix.data(), matrix.data(), Transposed::Yes, gram.data());
    float trace = 1e-30F;
    for (std::int64_t i = 0; i < rows; ++i) trace += gram[i * rows + i];
    for (float& value : gram) value /= trace;
    for (std::int64_t i = 0; i < rows; ++i) {
        factor[i * rows + i] = 1 / std::sqrt(trace);
        gram[i * rows + i] +=
            1e-6F;  // rounding must leave no eigenvalue below 0, which would grow without end
    }
    for (int iteration = 0; iteration < kIterations; ++iteration) {
        Values polynomial = product(gram, gram);
        for (std::size_t i = 0; i < gram.size(); ++i)
            polynomial[i] = kQuintic * polynomial[i] + kCubic * gram[i];
        for (std::int64_t i = 0; i < rows; ++i) polynomial[i * rows + i] += kLinear;
        factor = product(polynomial, factor);
        gram = product(product(polynomial, gram), polynomial);
    }
    return product(factor, matrix);
}

void moveKernel(Tensor& kernel, Values& gradient, Values& momentum, float rate) {
    for (std::size_t i = 0; i < gradient.size(); ++i) {
        momentum[i] += (1 - kMomentum) * (gradient[i] - momentum[i]);
        gradient[i] += kMomentum * (momentum[i] - gradient[i]);
    }
    const Values direction = orthogonalised(gradient, kernel.shape[0]);
    // As long as a step of Adam's is, as a rule.
    const float length =
        rate * 0.2F * std::sqrt(static_cast<float>(gradient.size()) / static_cast<float>(kernel.shape[0]));
    for (std::size_t i = 0; i < gradient.size(); ++i)
        kernel.values[i] = kernel.values[i] * (1 - rate * kWeightDecay) - length * direction[i];
}

void moveVector(Values& values, const Values& gradient, Values& first, Values& second, float rate, int step) {
    const auto firstBias = static_cast<float>(1 - std::pow(kFirstDecay, step)),
               secondBias = static_cast<float>(1 - std::pow(kSecondDecay, step));
    for (std::size_t i = 0; i < values.size(); ++i) {
        first[i] += (1 - kFirstDecay) * (gradient[i] - first[i]);
        second[i] += (1 - kSecondDecay) * (gradient[i] * gradient[i] - second[i]);
        values[i] -= rate * first[i] / firstBias / (std::sqrt(second[i] / secondBias) + 1e-8F);
    }
}

}  // namespace

void Optimiser::step(Tensors& tensors, Tensors& gradients, float rate) {
    double squares = 0;
    std::vector<Tensors::value_type*> all;
    for (auto& entry : gradients) {
        const Values& gradient = entry.second.values;
        squares += std::transform_reduce(gradient.begin(), gradient.end(), gradient.begin(), 0.0F);
        moments_[entry.first].first.resize(gradient.size());
        all.push_back(&entry);
    }
    if (!std::isfinite(squares)) return;
    const float clipped =
        kLargestGradient / std::max(kLargestGradient, static_cast<float>(std::sqrt(squares)));
    ++steps_;
    parallelEach(std::ssize(all), [&](std::int64_t i) {
        auto& [name, gradient] = *all[i];
        Moments& moments = moments_.at(name);
        for (float& value : gradient.values) value *= clipped;
        if (gradient.shape.size() > 1)
            return moveKernel(tensors.at(name), gradient.values, moments.first, rate);
        moments.second.resize(moments.first.size());
        moveVector(tensors.at(name).values, gradient.values, moments.first, moments.second, rate, steps_);
    });
}

}  // namespace limn
