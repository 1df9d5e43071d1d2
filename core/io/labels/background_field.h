#pragma once

#include "core/volume/label.h"

namespace limn {

/// In a file of scribbles: the header field that gives the value of background strokes, and that value if
/// there is no such field.
inline constexpr const char* kBackgroundField = "Limn_BackgroundStroke";
inline constexpr Label kUsualBackground = 255;
/// The field that says that the file's frames are layers.
inline constexpr const char* kStrokeLayersField = "Limn_StrokeLayers";

}  // namespace limn
