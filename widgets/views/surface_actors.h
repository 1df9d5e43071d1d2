#pragma once

#include <vtkActor.h>
#include <vtkMatrix4x4.h>

#include <QColor>

#include "core/display/slice_picture.h"
#include "core/display/view_plane.h"

class vtkPolyData;

// What the 3D view is made of.

namespace limn {

/// VTK's space has the patient's axes, and the study's diagonal as 256 units from its origin, so that
/// single precision does for nanometres too.
class Space {
public:
    explicit Space(const Geometry& geometry) : origin_(geometry.origin()) {
        const Corners corners = cornersOf(geometry);
        scale_ = kDiagonal / (corners.back() - corners.front()).length();
        for (int axis = 0; axis < 3; ++axis) {
            for (int row = 0; row < 3; ++row)
                fromGrid->SetElement(row, axis, geometry.steps()[axis][row] * scale_);
        }
    }

    WorldVector fromWorld(const WorldPoint& at) const { return (at - origin_) * scale_; }
    WorldPoint toWorld(const double* at) const {
        return origin_ + WorldVector{at[0], at[1], at[2]} * (1 / scale_);
    }

    static constexpr double kDiagonal = 256;
    vtkNew<vtkMatrix4x4> fromGrid;

private:
    WorldPoint origin_;
    double scale_;
};

using Dots = std::vector<std::pair<Label, GridPoint>>;

vtkSmartPointer<vtkActor> actorOf(vtkPolyData* shape);
vtkSmartPointer<vtkActor> boxActor(const Corners& corners, const Space& space, const QColor& colour);
/// Has a cell for each, in their order.
vtkSmartPointer<vtkActor> dotsActor(const Dots& places, const Palette& palette, const Space& space);

}  // namespace limn
