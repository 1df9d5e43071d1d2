#pragma once

#include <optional>

#include "core/edit/document.h"
#include "core/edit/slice_plane.h"

namespace limn {

struct Brush {
    enum class Shape : std::uint8_t { Disc, Sphere };

    /// In millimetres. However small it is, the voxels under the pointer are covered.
    double diameter = 1;
    Shape shape = Shape::Disc;
};

/// Brush diameters that suit a study, in millimetres.
struct BrushSizes {
    explicit BrushSizes(const Geometry& geometry);

    /// The diameter after so many presses of + (or of -, if negative).
    double stepped(double diameter, int presses) const;

    double smallest, usual, largest;
};

/// The voxels that the brush covers on its way between two points of the plane.
Mask sweep(const Geometry& geometry, const Brush& brush, const WorldVector& planeNormal,
           const WorldPoint& from, const WorldPoint& to);

/// One drag of the brush, which is one undo step. Make one when the button goes down, call moveTo() for
/// that and each later position, and destroy it when the button goes up. The document must outlive it.
class Stroke {
public:
    Stroke(Document& document, const Ink& ink, const Brush& brush, const WorldVector& planeNormal);
    Stroke(const Stroke&) = delete;
    Stroke& operator=(const Stroke&) = delete;
    ~Stroke();

    /// Paints from the last position to this one; after a change of slice it starts afresh. A pen's
    /// pressure can scale the diameter. Does nothing once undo or cancelGesture() has ended the gesture.
    void moveTo(const WorldPoint& at, double scale = 1);

private:
    Document& document_;
    Ink ink_;
    Brush brush_;
    WorldVector normal_;
    std::optional<WorldPoint> last_;
};

}  // namespace limn
