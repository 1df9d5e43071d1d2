#pragma once

#include "widgets/views/drag.h"
#include "widgets/views/scene.h"

namespace limn {

/// Turns clicks and drags into the points of the document's draft.
struct PolygonTool {
    /// Whether the draft lies on the slice under the pointer.
    bool continuesAt(const ViewPlane& plane, const Pointer& at) const;
    /// Adds a point or takes hold of one. A click on the first fills the polygon. A draft on another slice is
    /// filled, and a new one gets the ink.
    Drag begin(const ViewPlane& plane, const Pointer& start, const Ink& ink) const;
    void removePointAt(const ViewPlane& plane, const Pointer& at) const;
    /// Needs a draft.
    void removeLastPoint() const;
    std::vector<WorldPoint> lineTo(const ViewPlane& plane, const Pointer& at) const;

    Scene& scene;
    /// Whether points and sides follow the edges of the image on show.
    bool clings = false;
};

}  // namespace limn
