#pragma once

#include <string>
#include <string_view>

namespace limn::dicom {

/// Text as UTF-8. `declared` is the value of SpecificCharacterSet.
std::string decodedText(std::string_view text, std::string_view declared);

}  // namespace limn::dicom
