#include "core/refine/network/network.h"

asm(".pushsection .rodata\n"
    "limnBroadWeights: .incbin \"" LIMN_WEIGHTS
    "/broad.safetensors\"\n"
    "limnRingWeights: .incbin \"" LIMN_WEIGHTS
    "/ring.safetensors\"\n"
    "limnWeightsEnd:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char limnBroadWeights[], limnRingWeights[], limnWeightsEnd[];

namespace limn {

Tensors builtInTensors() {
    Tensors tensors = TensorFile::parse({limnBroadWeights, limnRingWeights}).tensors;
    for (auto& [name, tensor] : TensorFile::parse({limnRingWeights, limnWeightsEnd}).tensors)
        tensors["ring." + name] = std::move(tensor);
    return tensors;
}

}  // namespace limn
