#pragma once

#include <QColor>
#include <QPointF>
#include <functional>
#include <optional>
#include <span>

#include "core/display/view_plane.h"
#include "core/edit/cut.h"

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

enum class PathShape : std::uint8_t {
    Loop,
    Line,
    /// The corners of a box, from the first position to the last.
    Box,
    /// The first position and the last.
    Segment,
    /// The same, which stand for all that lies to the right of that line.
    Side,
};

/// What happens from a button going down until it comes up. Any of the calls may be missing.
struct Drag {
    /// Also called for the first position.
    std::function<void(const Pointer&)> move;
    /// If this is given, the view draws the pointer's path meanwhile.
    std::function<void(std::span<const WorldPoint> path)> finishPath;
    PathShape shape = PathShape::Loop;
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
        /// A refinement is running.
        bool busy = false;
        /// How it cuts in the 3D view, if it does.
        std::optional<PathShape> cut;
    };

    virtual ~SliceTool() = default;

    virtual Drag begin(const ViewPlane& plane, const Pointer& start) = 0;
    /// A click with Ctrl held, which a drag would not be.
    virtual void takeAway(const ViewPlane& plane, const Pointer& at) = 0;
    /// The last drag was only the first half of a double click. Returns whether the tool has a use for that.
    virtual bool takeDoubleClick() = 0;
    /// The line that a click there would add, if the tool draws any.
    virtual std::vector<WorldPoint> lineTo(const ViewPlane& plane, const Pointer& at) const = 0;
    /// Of all that a view shows within an outline.
    virtual void cut(const std::vector<FlatPoint>& outline, const Projection& project) = 0;
    virtual Look look() const = 0;
};

Drag crosshairDrag(Scene& scene);
/// Adds a ruler. A click takes all rulers away.
Drag rulerDrag(Scene& scene, const Pointer& start);
/// Turns the other views about the crosshair.
Drag turnDrag(Scene& scene, const ViewPlane& plane, const Pointer& start);
/// Sideways sets the window's width, and up or down its level.
Drag contrastDrag(Scene& scene, const Pointer& start);

}  // namespace limn
