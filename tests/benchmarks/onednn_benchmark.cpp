// Times the network's layers with Limn's kernels and with oneDNN's, on one thread. docs/performance.md gives
// the figures. oneDNN chooses its own layouts, and does no reordering, residual sums or second output.

#include <chrono>
#include <format>
#include <iostream>

#include <dnnl.hpp>

#include "core/base/parallel.h"
#include "core/compute/compute.h"
#include "core/compute/instruction_sets.h"
#include "core/refine/network/network_stage.h"

using namespace limn;

namespace {

template <typename Work>
double medianMilliseconds(const Work& work) {
    std::array<double, 31> times{};
    for (double& time : times) {
        const auto start = std::chrono::steady_clock::now();
        work();
        time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
}

struct Primitive {
    dnnl::primitive primitive;
    std::unordered_map<int, dnnl::memory> arguments;
};

template <typename Operation>
Primitive primitiveOf(const dnnl::engine& engine, const Network& network, const Network::Layer& layer,
                      dnnl::algorithm algorithm) {
    using enum dnnl::memory::data_type;
    const auto described = [](const dnnl::memory::dims& shape, dnnl::memory::data_type type) {
        return dnnl::memory::desc(shape, type, dnnl::memory::format_tag::any);
    };
    const Network::Buffer& input = network.buffers()[layer.input];
    const bool same = layer.kind == Convolve::Kind::Same;
    const std::int64_t from = network.edge() >> input.level,
                       to = same ? from : (layer.kind == Convolve::Kind::Up ? 2 * from : from / 2),
                       side = same ? 3 : 2;
    const dnnl::memory::dims stride(3, same ? 1 : 2), padding(3, same ? 1 : 0);
    const typename Operation::primitive_desc plan(
        engine, dnnl::prop_kind::forward_inference, algorithm,
        described({1, input.channels, from, from, from}, u8),
        described({layer.channels, input.channels, side, side, side}, s8),
        described({1, layer.channels, to, to, to}, u8), stride, padding, padding);
    return {Operation(plan),
            {{DNNL_ARG_SRC, {plan.src_desc(), engine}},
             {DNNL_ARG_WEIGHTS, {plan.weights_desc(), engine}},
             {DNNL_ARG_DST, {plan.dst_desc(), engine}}}};
}

double timeOneDnn(const Network& network) {
    const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
    dnnl::stream stream(engine);
    std::vector<Primitive> layers;
    for (const Network::Layer& layer : network.broad().layers) {
        layers.push_back(layer.kind == Convolve::Kind::Up
                             ? primitiveOf<dnnl::deconvolution_forward>(engine, network, layer,
                                                                        dnnl::algorithm::deconvolution_direct)
                             : primitiveOf<dnnl::convolution_forward>(engine, network, layer,
                                                                      dnnl::algorithm::convolution_direct));
    }
    return medianMilliseconds([&] {
        for (const Primitive& layer : layers) layer.primitive.execute(stream, layer.arguments);
        stream.wait();
    });
}

double timeLimn(const Network& network) {
    double milliseconds = 0;
    Compute().run([&](Workspace& workspace) {
        const Image image(Geometry::aligned({1, 1, 1}), ScalarType::UInt8);
        const StudyLevels study(workspace.device(), image, {});
        NetworkStage stage(workspace, study, network, network.edge(), {});
        withThreads(1, [&] { milliseconds = medianMilliseconds([&] { stage.logits(); }); });
    });
    return milliseconds;
}

}  // namespace

// Usage: OMP_NUM_THREADS=1 bench_onednn [avx2]
int main(int argc, char** /*argv*/) try {
    const InstructionSet set = argc > 1 ? InstructionSet::Avx2 : instructionSets().back();
    useInstructionSet(set);
    if (argc > 1) dnnl::set_max_cpu_isa(dnnl::cpu_isa::avx2);
    const Network& network = *Network::builtIn();
    std::cout << std::format("{}: Limn {:.1f} ms, oneDNN {}.{} {:.1f} ms\n", nameOf(set), timeLimn(network),
                             dnnl::version()->major, dnnl::version()->minor, timeOneDnn(network));
    return 0;
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
