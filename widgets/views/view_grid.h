#pragma once

#include "widgets/views/slice_view.h"
#include "widgets/views/surface_view.h"

namespace limn {

/// The three slice views and the 3D view, together or one at a time. In their place it can show each of the
/// case's images side by side, in the plane of the slice view that was last used.
class ViewGrid : public QWidget {
    Q_OBJECT

public:
    /// Asks for the OpenGL that VTK needs. Call it before making the QApplication.
    static void prepareOpenGl();

    ViewGrid(Scene& scene, SliceTool& tool, QWidget* parent = nullptr);

    SliceView& slice(Orientation orientation) const { return *slices_[static_cast<int>(orientation)]; }
    SurfaceView& surfaces() const { return *surfaces_; }
    /// The slice view that last had the keyboard.
    SliceView& activeSlice() const { return *activeSlice_; }

    /// The view that last had the keyboard, and all that are on show, row by row.
    QWidget& activeView() const { return *active_; }
    std::vector<QWidget*> shownViews() const;
    /// The labels under the pointer, or else at the crosshair, from the highest layer down. Hidden ones are
    /// among them only if there is no other.
    std::vector<Label> labelsAtPointer() const;

    void fit();
    /// Gives the whole grid to the view that last had the keyboard, or brings all four back.
    void toggleMaximised();
    /// Call when the tool looks different.
    void showTool();

Q_SIGNALS:
    /// The voxel under the pointer, if any.
    void hovered(const std::optional<limn::Index3>& voxel);

private:
    SliceView* makeSlice(Orientation orientation, std::optional<int> image);
    void arrange();
    /// Those that share the grid, unless one is maximised.
    std::vector<QWidget*> views() const;
    void toggleMaximised(const QWidget* view);

    Scene& scene_;
    SliceTool& tool_;
    std::array<SliceView*, 3> slices_{};
    std::vector<SliceView*> tiles_;
    SurfaceView* surfaces_;
    SliceView* activeSlice_;
    QWidget* active_;
    bool maximised_ = false;
};

}  // namespace limn
