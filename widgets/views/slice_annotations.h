#pragma once

#include "widgets/views/scene.h"
#include "widgets/views/viewport.h"

class QPainter;

namespace limn {

/// "Axial", or "XY" if the study's orientation is unknown.
QString viewName(Orientation orientation, bool orientationKnown);

/// Draws the crosshair, the boxes, rulers and pins, the view's title, its orientation letters and its scale.
void annotateSlice(QPainter& painter, const Scene& scene, const Viewport& viewport, Orientation orientation,
                   std::span<const ImageLook> images);

}  // namespace limn
