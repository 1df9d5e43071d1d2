#pragma once

#include "widgets/views/slice_view.h"
#include "widgets/views/surface_view.h"

namespace limn {

/// The three slice views and the 3D view, side by side or one at a time.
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

    void fit();
    /// Gives the whole grid to the view that last had the keyboard, or brings all four back.
    void toggleMaximised();

private:
    void toggleMaximised(const QWidget* view);

    std::array<SliceView*, 3> slices_{};
    SurfaceView* surfaces_;
    SliceView* activeSlice_;
    QWidget* active_;
    bool maximised_ = false;
};

}  // namespace limn
