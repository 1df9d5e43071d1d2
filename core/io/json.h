#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

namespace limn {

inline constexpr int kDeepestJson = 64;

/// Comments are allowed. Throws a std::exception that gives the cause, also for nesting past kDeepestJson:
/// copying such a value would overflow the stack.
nlohmann::json parseJson(std::string_view text);

}  // namespace limn
