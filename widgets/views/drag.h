#pragma once

#include <QColor>
#include <QPointF>
#include <functional>
#include <optional>
#include <span>

#include "core/display/view_plane.h"

namespace limn {

class Scene;

/// The mouse, a pen or the keyboard's crosshair, on the slice that a view shows.
struct Pointer {
    WorldPoint at;
    QPointF pixel;
    double millimetresPerPixel = 1;
    /// A pen's pressure, from 0 to 1.
    double pressure = 1;
    /// The other end of a pen.
    bool eraser = false;
};

/// What happens from a button going down until it comes up. Any of the calls may be missing.
struct Drag {
    /// Also called for the first position.
    std::function<void(const Pointer&)> move;
    /// If this is given, the view draws the pointer's path meanwhile.
    std::function<void(std::span<const WorldPoint> path)> finishPath;
    /// The path is then the corners of a box, from the first position to the last.
    bool boxed = false;
    /// The path is a line, and is not drawn closed.
    bool open = false;
    std::function<void()> finish;
    std::function<void()> cancel;
};

/// What the left button does in the slice views.
class SliceTool {
public:
    struct Look {
        QColor colour;
        /// The brush's, in millimetres; nothing for a tool that is no brush.
        std::optional<double> diameter;
    };

    virtual ~SliceTool() = default;

    virtual Drag begin(const ViewPlane& plane, const Pointer& start) = 0;
    /// A click with Ctrl held, which a drag would not be.
    virtual void takeAway(const ViewPlane& plane, const Pointer& at) = 0;
    /// The last drag was only the first half of a double click.
    virtual void takeBackClick() = 0;
    virtual Look look() const = 0;
};

Drag crosshairDrag(Scene& scene);
/// Adds a ruler. A click takes all rulers away.
Drag rulerDrag(Scene& scene, const Pointer& start);
/// Sideways sets the window's width, and up or down its level.
Drag contrastDrag(Scene& scene, const Pointer& start);

}  // namespace limn
