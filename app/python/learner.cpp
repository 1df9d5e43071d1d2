// The process in which limn.learn() learns. In Python's own, oneDNN and OpenMP would meet PyTorch's copies.
// Usage: limn-learner FOLDER, which holds the job.json and the arrays that learning.py has written. It leaves
// model.safetensors there, and prints the messages of core/learn/messages.h.

#include <fstream>
#include <nlohmann/json.hpp>

#include "app/python/arrays.h"
#include "core/learn/messages.h"
#include "core/learn/training/learner.h"

namespace limn::python {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

/// Calls use(ArrayView) with an array of the job.
template <typename Use>
auto withArray(const fs::path& folder, const Json& entry, const Use& use) {
    const std::array<std::int64_t, 3> shape = entry.at("shape");
    const Size3 size{shape[0], shape[1], shape[2]};
    const auto type = static_cast<ScalarType>(entry.at("type").get<int>());
    std::vector<char> bytes(size.count() * bytesOf(type));
    std::ifstream file(folder / entry.at("file").get<std::string>(), std::ios::binary);
    if (!file.read(bytes.data(), std::ssize(bytes)))
        throw std::runtime_error("an array of the job is cut off");
    return use(ArrayView::packed(entry.at("name"), bytes.data(), type, size));
}

TrainingCase trainingCaseOf(const fs::path& folder, const Json& job, const Json& one) {
    TrainingCase trainingCase;
    for (const Json& channel : one.at("channels")) {
        const auto read = [&](const ArrayView& array) { return imageOf(array, one.at("steps"), {}); };
        trainingCase.images.push_back({{.name = "Channel " + std::to_string(trainingCase.images.size() + 1)},
                                       withArray(folder, channel, read)});
    }
    if (!one.contains("labels")) return trainingCase;
    trainingCase.labels =
        withArray(folder, one.at("labels"), [](const ArrayView& array) { return labelsOf(array, {}, {}); });
    for (const Json& name : job.at("names"))
        trainingCase.names.put({name.at(0), name.at(1), defaultColour(name.at(0))});
    if (const Json& at = one.at("region"); !at.is_null())
        trainingCase.finished = {{at.at(0), at.at(1), at.at(2)}, {at.at(3), at.at(4), at.at(5)}};
    return trainingCase;
}

void run(const fs::path& folder) {
    const Json job = Json::parse(std::ifstream(folder / "job.json"));
    TrainingSet trainingSet;
    for (const Json& one : job.at("cases"))
        (one.contains("labels") ? trainingSet.finished : trainingSet.unfinished).emplace_back([&] {
            return trainingCaseOf(folder, job, one);
        });
    if (job.at("objects")) trainingSet.objects = "Object";
    LearningOptions options{.seconds = job.at("seconds"),
                            .ramBudget = MemoryLimit::parse(job.at("ram_budget").get<std::string>())};
    if (fs::exists(folder / "start.safetensors")) options.start = Model::read(folder / "start.safetensors");
    Learned learned;
    withThreads(job.at("threads"), [&] { learned = learn(std::move(trainingSet), options); });
    learned.model.write(folder / "model.safetensors");
    for (const std::string& warning : learned.warnings()) sendMessage(WarningMessage{warning});
}

}  // namespace
}  // namespace limn::python

int main(int argc, char** argv) try {
    if (argc != 2) throw std::invalid_argument("Only limn.learn() runs this program.");
    limn::python::run(argv[1]);
    return 0;
} catch (const std::exception& error) {
    limn::sendMessage(limn::FailureMessage::of(error));
    return 1;
}
