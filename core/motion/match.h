#pragma once

#include "core/motion/flow.h"
#include "core/volume/image.h"
#include "core/volume/label_volume.h"

namespace limn {

/// An image with labels to carry. It has the grid of the image that they go to.
struct Template {
    std::shared_ptr<const Image> image;
    LabelVolume labels;
    /// Whether its greys may mean something else, as those of another scan do.
    bool otherGreys = false;
};

/// The part of an image that labels are carried in, and the cells that stand for its voxels.
struct Site {
    /// Round a box of labels, with at most so many cells.
    static Site around(const Box& labels, const Geometry& grid, std::int64_t mostCells);

    /// The axis along which its cells are so long that a structure leaps from one to the next, if there is
    /// one.
    std::optional<int> thickAxis() const;
    /// Voxels for each cell.
    double scale(int axis) const {
        return static_cast<double>(box.size()[axis]) / static_cast<double>(cells.size[axis]);
    }

    Box box;
    Cells cells;
};

/// One way in which a template fits a site.
struct Match {
    /// About the most memory that finding one takes.
    static constexpr std::int64_t kBytesPerCell = 140;

    /// Starts with the template moved by `shift` voxels. Throws Cancelled.
    static Match find(const Template& source, const Image& target, const Site& site, const Index3& shift,
                      Detail detail, const std::stop_token& stop);

    Index3 shift;
    Flow flow;
    /// Round each cell, the squared difference that is left, in units of the greys' variance.
    Field misfit;
    /// How far the labels as a whole have gone beyond the shift, in voxels.
    GridPoint drift;
};

}  // namespace limn
