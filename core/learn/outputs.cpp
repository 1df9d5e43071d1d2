#include "core/learn/outputs.h"

#include "core/learn/vectorised.h"

namespace limn {

void takeSoftmax(Outputs& logits, const std::vector<Label>& ids) {
    forEachLayer(ids, [&](std::size_t first, std::size_t count) {
        const std::span layer = std::span(logits).subspan(first, count);
        Plane greatest = layer[0], total(greatest.size());
        vectorised([&] {
            for (const Plane& output : layer) {
                for (std::size_t i = 0; i < total.size(); ++i) greatest[i] = std::max(greatest[i], output[i]);
            }
            for (Plane& output : layer) {
                for (std::size_t i = 0; i < total.size(); ++i)
                    total[i] += output[i] = quickExp(output[i] - greatest[i]);
            }
            for (Plane& output : layer) {
                for (std::size_t i = 0; i < total.size(); ++i) output[i] /= total[i];
            }
        });
    });
}

}  // namespace limn
