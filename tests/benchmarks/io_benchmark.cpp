// Times one opening of a study and, given labels, one saving of both. compare_io_with_simpleitk.py runs it.

#include <chrono>
#include <fstream>
#include <iostream>

#include "core/base/byte_size.h"
#include "core/io/export.h"
#include "core/io/import_labels.h"
#include "core/io/open_study.h"

namespace {

template <typename Work>
double secondsOf(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Of this program alone: getrusage would count the one that started it.
std::int64_t peakBytes() {
    std::ifstream status("/proc/self/status");
    std::int64_t kib = 0;
    for (std::string word; status >> word;) {
        if (word == "VmHWM:") status >> kib;
    }
    return kib * limn::kKiB;
}

void run(std::span<char*> arguments) {
    using namespace limn;
    Study study;
    const std::int64_t atStart = peakBytes();
    std::cout << "open " << secondsOf([&] { study = openStudy(arguments[1]); }) << '\n';
    std::cout << "memory "
              << static_cast<double>(peakBytes() - atStart) / static_cast<double>(study.image->bytes().size())
              << '\n';
    if (arguments.size() < 4) return;
    const LabelLayers labels = importLabels(arguments[2], study).voxels;
    const std::filesystem::path folder = arguments[3];
    std::cout << "image " << secondsOf([&] { exportImage(folder / "limn_image.nii.gz", study); }) << '\n';
    std::cout << "labels "
              << secondsOf([&] { exportLabels(folder / "limn_labels.nii.gz", study, labels, {}); }) << '\n';
}

}  // namespace

int main(int count, char** arguments) {
    if (count < 2) {
        std::cerr << "usage: bench_io STUDY [LABELS OUTPUT_FOLDER]\n";
        return 2;
    }
    try {
        run({arguments, static_cast<std::size_t>(count)});
    } catch (const std::exception& error) {
        std::cerr << "error: " << error.what() << '\n';
        return 1;
    }
}
