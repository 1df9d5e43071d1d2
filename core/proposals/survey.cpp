#include "core/proposals/survey.h"

#include <numeric>

#include "core/proposals/model_images.h"
#include "core/volume/objects.h"

namespace limn {

std::vector<std::size_t> surveyOrder(const ListReader& reader) {
    std::vector<std::size_t> order(reader.layout().cases.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_partition(order, [&](std::size_t index) { return !reader.isDone(index); });
    return order;
}

Verdict verdictOn(ListReader& reader, std::size_t index, const Model& model, Compute& compute) {
    Verdict verdict{reader.layout().cases[index].name};
    try {
        LoadedStudy loaded = reader.isDone(index) ? reader.readFinished(index) : reader.readImages(index);
        const Proposal proposal =
            propose(model, imagesOf(loaded.study, loaded.work), compute, loaded.warnings);
        verdict.doubt = proposal.doubt();
        if (!reader.isDone(index)) return verdict;
        const std::map<Label, double> each =
            diceOfEach(objectsAsOne(inIdsOf(reader.labels(), {proposal.labels(), model.labelSet()}).voxels,
                                    reader.labels()),
                       objectsAsOne(loaded.work.labels, loaded.work.labelSet));
        verdict.dice = meanDice(each);
        if (each.empty()) return verdict;
        const auto [id, dice] =
            *std::ranges::min_element(each, {}, [](const auto& entry) { return entry.second; });
        verdict.worstDice = dice;
        verdict.worstLabel = reader.labels().describe(id).name;
    } catch (const InputError& error) {
        verdict.error = error.what();
    }
    return verdict;
}

}  // namespace limn
