#include "core/proposals/verdict.h"

#include <cmath>

#include "core/io/json.h"

namespace limn {

std::optional<Verdict> Verdict::parse(std::string_view line) try {
    const nlohmann::json json = parseJson(line);
    const auto number = [&](const char* key) {
        return json.contains(key) ? std::optional<double>(json.at(key).get<double>()) : std::nullopt;
    };
    return Verdict{json.at("name"),
                   number("doubt"),
                   number("dice"),
                   number("worst_dice"),
                   json.value("worst_label", ""),
                   json.value("error", "")};
} catch (const std::exception&) {
    return std::nullopt;
}

std::string Verdict::line() const {
    nlohmann::json json{{"name", name}};
    for (const auto& [key, number] :
         {std::pair("doubt", doubt), std::pair("dice", dice), std::pair("worst_dice", worstDice)}) {
        if (number) json[key] = std::round(*number * 1000) / 1000;
    }
    if (worstDice) json["worst_label"] = worstLabel;
    if (!error.empty()) json["error"] = error;
    return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace limn
