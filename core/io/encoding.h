#pragma once

#include <string>
#include <string_view>

// From bytes to UTF-8, by ICU.

namespace limn {

/// `encoding` is any name that ICU knows.
std::string toUtf8(std::string_view bytes, const char* encoding);

/// For text that does not declare its encoding: Unicode, or else Windows-1252.
std::string toUtf8(std::string_view bytes);

}  // namespace limn
