#include "core/session/case_record.h"

#include <algorithm>
#include <array>
#include <format>
#include <sstream>

#include "core/io/json.h"
#include "core/platform/process.h"
#include "core/session/layout/corrections.h"

namespace limn {
namespace {

using RecordJson = nlohmann::ordered_json;

constexpr std::array<std::string_view, 3> kOrigins{"supplied", "proposed", "finished"},
    kReviews{"none", "approved", "sent back"};

template <typename Choice>
Choice choiceOf(const nlohmann::json& word, std::span<const std::string_view> words) {
    const auto found = std::ranges::find(words, word.get<std::string>());
    if (found == words.end()) throw std::out_of_range(word.dump() + " is unknown");
    return static_cast<Choice>(found - words.begin());
}

RecordJson signedBy(RecordJson json, const Signature& signature) {
    json["author"] = signature.author;
    json["time"] = std::format("{:%FT%TZ}", signature.time);
    return json;
}

Signature signatureOf(const nlohmann::json& json) {
    Signature signature{json.at("author")};
    std::istringstream time(json.at("time").get<std::string>());
    if (!std::chrono::from_stream(time, "%FT%TZ", signature.time))
        throw std::out_of_range(json.at("time").dump() + " is no time");
    return signature;
}

Index3 voxelFrom(const nlohmann::json& json) {
    return {json.at(0), json.at(1), json.at(2)};
}

RecordJson jsonOfWork(const SavedWork& work, const std::filesystem::path& folder) {
    RecordJson images = RecordJson::array();
    for (const ImageSource& image : work.images) {
        images.push_back({{"role", images.empty() ? "grid" : "further"},
                          {"name", image.name},
                          {"path", storedPath(image.path, folder)},
                          {"frame", image.frame}});
        if (image.series) images.back()["series"] = *image.series;
    }
    return {{"images", images},
            {"size", {work.size.x, work.size.y, work.size.z}},
            {"base", work.base},
            {"in_time", work.framesAre == FramesAre::TimePoints}};
}

SavedWork workFrom(const nlohmann::json& json, const std::filesystem::path& folder) {
    const Index3 size = voxelFrom(json.at("size"));
    SavedWork work{.size = {size.x, size.y, size.z},
                   .base = json.at("base"),
                   .framesAre = FramesAre{json.value("in_time", false)}};
    for (const nlohmann::json& image : json.at("images"))
        work.images.push_back({folder / image.at("path").get<std::string>(), image.at("name"),
                               optionalOf<int>(image, "series"), image.at("frame")});
    if (work.images.empty()) throw std::out_of_range("its work has no image");
    return work;
}

}  // namespace

std::string_view nameOf(CaseState state) {
    constexpr std::array<std::string_view, 5> kNames{"new", "supplied", "in progress", "done", "flagged"};
    return kNames[static_cast<int>(state)];
}

std::string_view nameOf(Review review) {
    return kReviews[static_cast<int>(review)];
}

std::string_view nameOf(RecordedLabels::Origin origin) {
    return kOrigins[static_cast<int>(origin)];
}

Signature Signature::now() {
    return {userName(), std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now())};
}

CaseState CaseRecord::state() const {
    if (flagged) return CaseState::Flagged;
    if (unfinished || verdict.review == Review::SentBack) return CaseState::InProgress;
    return final ? CaseState::Done : (supplied ? CaseState::Supplied : CaseState::New);
}

CaseRecord CaseRecord::parse(std::string_view text, const std::filesystem::path& folder) {
    const nlohmann::json json = parseJson(text);
    requireVersion(json, {kVersion});
    CaseRecord record{.unfinished = json.at("unfinished"), .flagged = json.at("flagged")};
    for (const nlohmann::json& set : json.at("label_sets")) {
        RecordedLabels labels{.origin = choiceOf<RecordedLabels::Origin>(set.at("origin"), kOrigins),
                              .checksum = set.at("checksum"),
                              .made = signatureOf(set)};
        for (const nlohmann::json& file : set.at("files"))
            labels.files.push_back({folder / file.get<std::string>()});
        const bool isProposed = labels.origin == RecordedLabels::Origin::Proposed;
        (set.at("final") ? record.final : (isProposed ? record.proposed : record.supplied)) =
            std::move(labels);
    }
    if (json.contains("work")) record.work = workFrom(json.at("work"), folder);
    for (const nlohmann::json& verdict : json.at("verdicts"))
        record.verdict = {choiceOf<Review>(verdict.at("is"), kReviews), verdict.at("labels"),
                          signatureOf(verdict)};
    for (const nlohmann::json& note : json.at("notes"))
        record.notes.push_back({note.at("text"), voxelFrom(note.at("voxel"))});
    return record;
}

std::string CaseRecord::text(const std::filesystem::path& folder) const {
    RecordJson json{{"version", kVersion}, {"unfinished", unfinished}, {"flagged", flagged}};
    for (const char* list : {"label_sets", "verdicts", "notes"}) json[list] = RecordJson::array();
    for (const std::optional<RecordedLabels>* set : {&final, &supplied, &proposed}) {
        if (!*set) continue;
        std::vector<std::string> files;
        for (const LabelFile& file : (*set)->files) files.push_back(storedPath(file.path, folder));
        json["label_sets"].push_back(signedBy({{"origin", nameOf((*set)->origin)},
                                               {"final", set == &final},
                                               {"files", files},
                                               {"checksum", (*set)->checksum}},
                                              (*set)->made));
    }
    if (work) json["work"] = jsonOfWork(*work, folder);
    if (verdict.review != Review::None)
        json["verdicts"].push_back(
            signedBy({{"is", nameOf(verdict.review)}, {"labels", verdict.labels}}, verdict.given));
    for (const auto& [words, voxel] : notes)
        json["notes"].push_back({{"text", words}, {"voxel", {voxel.x, voxel.y, voxel.z}}});
    return json.dump(2, ' ', false, RecordJson::error_handler_t::replace) + '\n';
}

}  // namespace limn
