#pragma once

#include "core/volume/label.h"

namespace limn {

/// In a file of scribbles: the header field that gives the value of background strokes, and that value if
/// there is no such field.
inline constexpr const char* kBackgroundField = "Limn_BackgroundStroke";
inline constexpr Label kUsualBackground = 255;

}  // namespace limn
