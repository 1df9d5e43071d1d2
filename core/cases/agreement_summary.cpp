#include "core/cases/agreement_summary.h"

#include <algorithm>
#include <format>
#include <functional>

#include "core/volume/running_values.h"

namespace limn {
namespace {

using Figures = std::vector<std::pair<const Comparison*, const Agreement*>>;

enum class Worst : bool { Least, Greatest };

template <typename FigureOf>
Spread spreadOf(const Figures& figures, Worst worst, const FigureOf& figureOf) {
    RunningValues values;
    Spread spread;
    for (const auto& [one, label] : figures) {
        const std::optional<double> value = std::invoke(figureOf, *label);
        if (!value) continue;
        values.add(*value);
        if (values.count > 1 && (worst == Worst::Least ? *value >= spread.worst : *value <= spread.worst))
            continue;
        spread.worst = *value;
        spread.worstCase = one->frame ? std::format("{}, frame {}", one->name, *one->frame) : one->name;
    }
    const auto count = static_cast<double>(values.count);
    if (count > 0) spread.mean = values.mean;
    if (count > 1) spread.deviation = values.deviation() * std::sqrt(count / (count - 1));
    return spread;
}

}  // namespace

std::vector<LabelSummary> summariseAgreement(const std::vector<Comparison>& cases) {
    // Files may number one structure differently, and give one number to different structures.
    std::map<std::pair<std::vector<std::string>, std::string>, std::pair<Label, Figures>> groups;
    for (const Comparison& one : cases) {
        for (const Agreement& label : one.labels) {
            const LabelInfo info =
                one.names.isObject(label.id) ? *one.names.objects() : one.names.describe(label.id);
            groups.try_emplace({one.readers, info.name}, info.id, Figures())
                .first->second.second.emplace_back(&one, &label);
        }
    }
    std::vector<LabelSummary> all;
    for (const auto& [key, group] : groups) {
        const auto& [id, figures] = group;
        std::set<std::string> names;
        for (const auto& entry : figures) names.insert(entry.first->name);
        all.push_back({key.first, id, key.second, static_cast<int>(names.size()),
                       static_cast<int>(figures.size()),
                       static_cast<int>(std::ranges::count_if(
                           figures, [](const auto& entry) { return !entry.second->hd95; })),
                       spreadOf(figures, Worst::Least, &Agreement::dice),
                       spreadOf(figures, Worst::Least, &Agreement::surfaceDice),
                       spreadOf(figures, Worst::Greatest, &Agreement::hd95)});
    }
    std::ranges::stable_sort(all, {},
                             [](const LabelSummary& label) { return std::tie(label.readers, label.id); });
    return all;
}

}  // namespace limn
