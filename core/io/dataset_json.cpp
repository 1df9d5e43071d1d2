#include "core/io/dataset_json.h"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>

#include "core/io/text.h"

namespace limn {
namespace {

using OrderedJson = nlohmann::ordered_json;

/// For a key that is known to be new. Indexing would search all the others for it.
void append(OrderedJson& object, std::string key, OrderedJson value) {
    object.get_ref<OrderedJson::object_t&>().emplace_back(std::move(key), std::move(value));
}

OrderedJson regionsOf(const DatasetFacts& facts) {
    OrderedJson labels{{"background", 0}}, order;
    for (const RegionCoder::Region& region : facts.regions->regions()) {
        append(labels, facts.labels.at(region.own - 1).name,
               region.values.size() == 1 ? OrderedJson(region.own) : OrderedJson(region.values));
        order.push_back(region.own);
    }
    if (facts.labels.back().name == "ignore") labels["ignore"] = facts.regions->ignoreValue();
    return {{"labels", labels}, {"regions_class_order", order}};
}

}  // namespace

std::vector<LabelInfo> consecutive(const LabelSet& labels) {
    std::vector<LabelInfo> ordered(labels.begin(), labels.end());
    std::ranges::sort(ordered, {},
                      [](const LabelInfo& label) { return std::pair(label.name == "ignore", label.id); });
    std::set<std::string> taken{"", "background"};
    for (LabelInfo& label : ordered) {
        label.name = singleLine(label.name);
        while (!taken.insert(label.name).second) label.name += std::format("_{}", label.id);
    }
    return ordered;
}

std::string datasetJson(const DatasetFacts& facts) {
    const bool nnUnet = facts.format == DatasetFormat::NnUnet;
    OrderedJson channels, values = nnUnet ? OrderedJson{{"background", 0}} : OrderedJson{{"0", "background"}},
                          original = OrderedJson::object();
    for (std::size_t i = 0; i < facts.channels.size(); ++i) channels[std::to_string(i)] = facts.channels[i];
    for (std::size_t value = 1; const LabelInfo& label : facts.labels) {
        nnUnet ? append(values, label.name, value) : append(values, std::to_string(value), label.name);
        if (facts.regions && label.name == "ignore") value = facts.regions->ignoreValue();
        append(original, std::to_string(value++), label.id);
    }
    OrderedJson training = OrderedJson::array(), test = OrderedJson::array();
    for (const std::string& name : facts.test) test.push_back("./imagesTs/" + name + ".nii.gz");
    for (const std::string& name : facts.training)
        training.push_back(
            {{"image", "./imagesTr/" + name + ".nii.gz"}, {"label", "./labelsTr/" + name + ".nii.gz"}});

    OrderedJson json{{"name", facts.folderName.substr(facts.folderName.find('_') + 1)}};
    if (nnUnet) {
        json.update({{"channel_names", channels},
                     {"labels", values},
                     {"numTraining", training.size()},
                     {"file_ending", ".nii.gz"}});
        if (facts.regions) json.update(regionsOf(facts));
        // nnU-Net's usual reader is ITK's, which refuses shear.
        if (facts.anySheared) json["overwrite_image_reader_writer"] = "NibabelIO";
    } else {
        json.update({{"description", ""},
                     {"reference", ""},
                     {"licence", ""},
                     {"release", ""},
                     {"tensorImageSize", facts.channels.size() > 1 ? "4D" : "3D"},
                     {"modality", channels},
                     {"labels", values},
                     {"numTraining", training.size()},
                     {"numTest", test.size()},
                     {"training", training},
                     {"test", test}});
    }
    json["original_label_ids"] = original;
    return json.dump(2, ' ', true, OrderedJson::error_handler_t::replace) + '\n';
}

std::string splitsJson(const std::vector<std::vector<std::string>>& groups) {
    const std::size_t count = std::min<std::size_t>(groups.size(), 5);
    nlohmann::json folds;
    for (std::size_t fold = 0; fold < count; ++fold) {
        for (std::size_t group = 0; group < groups.size(); ++group) {
            for (const std::string& name : groups[group])
                folds[fold][group % count == fold ? "val" : "train"].push_back(name);
        }
    }
    return folds.dump(2) + '\n';
}

}  // namespace limn
