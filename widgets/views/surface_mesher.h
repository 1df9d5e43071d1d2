#pragma once

#include <vtkSmartPointer.h>

#include <QObject>
#include <set>

#include "core/compute/worker.h"
#include "core/volume/geometry.h"
#include "core/volume/label_layers.h"
#include "core/volume/label_set.h"

class vtkPolyData;

namespace limn {

/// Keeps the labels' surfaces up to date, on a thread of its own. Only labels that lie in changed bricks are
/// meshed again. The surfaces are for looking at: smoothed, and thinned out for large labels.
class SurfaceMesher : public QObject {
public:
    /// Gets a label's surface in grid coordinates, or null once it has no voxels. Called on the GUI thread.
    using Listener = std::function<void(Label, const vtkSmartPointer<vtkPolyData>&)>;

    /// So many objects get surfaces: those nearest to the one that is picked. Labels count as objects too, if
    /// there are more of them than that.
    static constexpr std::size_t kMostObjects = 200;

    struct Overview {
        /// The labels that would hide one of another layer.
        std::set<Label> enclosing;
        /// The middles of those that get no surface.
        std::vector<std::pair<Label, GridPoint>> dots;
    };

    /// `surveyed` is called on the GUI thread too, before the surfaces that go with it.
    SurfaceMesher(const Geometry& geometry, Listener listener, std::function<void(Overview)> surveyed);

    /// Never waits. The newest labels win.
    void follow(const LabelLayers& labels, const LabelSet& names, Label picked);

private:
    void noteChanges(const LabelLayers& labels);
    Overview keepNearest(Census& census, const LabelSet& names, Label picked);
    void mesh(const LabelLayers& labels, const LabelSet& names, Label picked, const std::stop_token& stop);

    Spacing spacing_;
    bool mirrored_;
    Listener listener_;
    std::function<void(Overview)> surveyed_;
    // These four belong to the worker's thread.
    LabelLayers seen_;
    std::set<Label> upToDate_, shown_;
    GridPoint focus_;
    Worker worker_;
};

}  // namespace limn
