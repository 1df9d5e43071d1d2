#include "core/session/notes.h"

#include "core/io/json.h"

namespace limn {
namespace {

using Json = nlohmann::json;

constexpr int kVersion = 1;

}  // namespace

std::string formatNotes(const Notes& notes) {
    Json list = Json::array();
    for (const auto& [text, voxel] : notes)
        list.push_back({{"text", text}, {"voxel", {voxel.x, voxel.y, voxel.z}}});
    return Json{{"version", kVersion}, {"notes", list}}.dump(2, ' ', false, Json::error_handler_t::replace) +
           '\n';
}

Notes parseNotes(std::string_view text) {
    const Json json = parseJson(text);
    if (json.at("version") != kVersion)
        throw std::out_of_range("its version is " + json.at("version").dump() +
                                ", so a newer Limn may have written it");
    Notes notes;
    for (const Json& note : json.at("notes")) {
        const Json& voxel = note.at("voxel");
        notes.push_back({note.at("text"), {voxel.at(0), voxel.at(1), voxel.at(2)}});
    }
    return notes;
}

}  // namespace limn
