#include "core/serve/fields.h"

#include <cmath>
#include <format>

#include "core/io/text.h"

namespace limn::serve {
namespace {

bool collectNumbers(const nlohmann::json& json, std::vector<double>& numbers) {
    if (json.is_number()) numbers.push_back(json.get<double>());
    return json.is_number() || (json.is_array() && std::ranges::all_of(json, [&](const auto& item) {
                                    return collectNumbers(item, numbers);
                                }));
}

}  // namespace

Fields::Fields(std::string_view text, std::string what)
    : json_(nlohmann::json::object()), what_(std::move(what)) {
    if (std::ssize(text) > kMostBytes)
        throw InputError(what_ + " is longer than " + formatBytes(kMostBytes),
                         "Send only the protocol's fields");
    try {
        if (!text.empty()) json_ = parseJson(text);
    } catch (const std::exception&) {
        // The parser's own message quotes the text, which must not reach the log.
        throw InputError(what_ + " is not JSON, or is nested too deeply",
                         "Send a JSON object, which cannot hold NaN or Infinity");
    }
    if (!json_.is_object()) throw InputError(what_ + " is not a JSON object", "Send one");
}

Fields Fields::of(Request& request) {
    return {request.upload(kMostBytes).parts[{}], "The body"};
}

bool Fields::has(const std::string& name) const {
    return json_.contains(name) && !json_[name].is_null();
}

Fields Fields::object(const std::string& name) const {
    Fields inner({}, what_);
    if (has(name)) inner.json_ = json_[name];
    if (!inner.json_.is_object()) refuse(name, "an object");
    return inner;
}

bool Fields::flag(const std::string& name, std::optional<bool> otherwise) const {
    if (!has(name) && otherwise) return *otherwise;
    if (!has(name) || !json_[name].is_boolean()) refuse(name, "true or false");
    return json_[name].get<bool>();
}

std::vector<double> Fields::numbers(const std::string& name, std::size_t count) const {
    std::vector<double> found;
    if (!has(name) || !collectNumbers(json_[name], found) || found.size() != count)
        refuse(name, counted(static_cast<std::int64_t>(count), "number"));
    return found;
}

std::vector<std::int64_t> Fields::wholeNumbers(const std::string& name, std::size_t count) const {
    std::vector<std::int64_t> whole;
    for (const double number : numbers(name, count)) {
        if (!(std::abs(number) <= INT32_MAX)) refuse(name, "numbers of voxels");
        whole.push_back(std::llround(number));
    }
    return whole;
}

void Fields::refuse(const std::string& name, const std::string& wanted) const {
    throw InputError(std::format("{} has no usable \"{}\"", what_, name), "Give " + wanted);
}

Response jsonResponse(const nlohmann::json& json) {
    return {json.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace)};
}

}  // namespace limn::serve
