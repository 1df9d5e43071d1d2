#pragma once

#include "core/serve/clients.h"

// The clients must outlive the routes.

namespace limn::serve {

/// For 3D Slicer and napari. Its coordinates and lengths are in the array's order: z, y, x.
std::vector<Route> nnInteractiveRoutes(Clients& clients);

/// Its coordinates and lengths are x, y, z.
std::vector<Route> itkSnapRoutes(Clients& clients);

}  // namespace limn::serve
