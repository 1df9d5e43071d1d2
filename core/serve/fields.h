#pragma once

#include <optional>

#include "core/io/json.h"
#include "core/serve/exchange.h"

namespace limn::serve {

/// The JSON object that a request carries. Calls throw InputError, which names the field.
class Fields {
public:
    static constexpr std::int64_t kMostBytes = 64 * kKiB;

    /// No text is an empty object. `what` is its name in messages.
    Fields(std::string_view text, std::string what);
    /// Of the request's body.
    static Fields of(Request& request);

    bool has(const std::string& name) const;
    /// An empty one if there is none.
    Fields object(const std::string& name) const;
    bool flag(const std::string& name, std::optional<bool> otherwise = {}) const;
    /// Of a number, a list of them, or a list of such lists. There must be so many.
    std::vector<double> numbers(const std::string& name, std::size_t count) const;
    /// The same, rounded.
    std::vector<std::int64_t> wholeNumbers(const std::string& name, std::size_t count) const;

private:
    [[noreturn]] void refuse(const std::string& name, const std::string& wanted) const;

    nlohmann::json json_;
    std::string what_;
};

/// Text that is not UTF-8 is mended.
Response jsonResponse(const nlohmann::json& json);

}  // namespace limn::serve
