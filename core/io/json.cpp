#include "core/io/json.h"

#include <stdexcept>

namespace limn {
namespace {

void checkDepth(const nlohmann::json& value, int depth) {
    if (!value.is_structured()) return;
    if (depth > kDeepestJson)
        throw std::length_error("it is nested more than " + std::to_string(kDeepestJson) + " deep");
    for (const nlohmann::json& inner : value) checkDepth(inner, depth + 1);
}

}  // namespace

nlohmann::json parseJson(std::string_view text) {
    try {
        nlohmann::json value = nlohmann::json::parse(text);
        checkDepth(value, 1);
        return value;
    } catch (const nlohmann::json::parse_error& error) {
        const std::string_view cause = error.what();
        throw std::invalid_argument(std::string(cause.substr(cause.find(' ') + 1, 160)));
    }
}

}  // namespace limn
