#pragma once

#include <vtkSmartPointer.h>

#include <QObject>
#include <set>

#include "core/compute/worker.h"
#include "core/volume/geometry.h"
#include "core/volume/label_layers.h"

class vtkPolyData;

namespace limn {

/// Keeps the labels' surfaces up to date, on a thread of its own. Only labels that lie in changed bricks are
/// meshed again. The surfaces are for looking at: smoothed, and thinned out for large labels.
class SurfaceMesher : public QObject {
public:
    /// Gets a label's surface in grid coordinates, or null once it has no voxels. Called on the GUI thread.
    using Listener = std::function<void(Label, const vtkSmartPointer<vtkPolyData>&)>;

    SurfaceMesher(const Geometry& geometry, Listener listener);

    /// Never waits. The newest labels win.
    void follow(const LabelLayers& labels);

private:
    void mesh(const LabelLayers& labels, const std::stop_token& stop);

    Spacing spacing_;
    bool mirrored_;
    Listener listener_;
    // These two belong to the worker's thread.
    LabelLayers seen_;
    std::set<Label> outdated_;
    Worker worker_;
};

}  // namespace limn
