#pragma once

#include <string>

namespace limn {

/// Whether the text is an IPv4 or IPv6 address that never leaves this machine. No name is looked up.
bool isLoopbackAddress(const std::string& text);

/// What this machine calls itself.
std::string machineName();

}  // namespace limn
