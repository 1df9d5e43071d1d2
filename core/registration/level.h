#pragma once

#include <stop_token>

#include "core/volume/image.h"
#include "core/volume/transform.h"

namespace limn {

/// An image of floats from 0 to 1 on cells about so long, or on its own voxels where those are longer. Its
/// rarest high and low values are cut off. Throws Cancelled.
Image levelOf(const Image& image, const Box& part, double edge, const std::stop_token& stop);

/// The edge that gives a box of a grid about so many cells.
double edgeFor(const Geometry& grid, const Box& part, double cells);

/// Of a level.
WorldPoint centreOfMass(const Image& level);

struct Likeness {
    /// How far the edges of the one run along those of the other, whatever their greys: 0 by chance, up to 1.
    double edges = 0;
    /// The share of the smaller image that the other covers.
    double overlap = 0;
    /// Whether that is no accident: the edges are clearly less alike a few cells away. Two bodies of one
    /// outline fail this, and a PET on its CT passes, faint as their likeness is.
    bool convinces = false;
};

/// Of two levels.
Likeness likenessOf(const Image& moving, const Image& fixed, const Affine& place);

}  // namespace limn
