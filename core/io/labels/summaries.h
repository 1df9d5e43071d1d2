#pragma once

#include "core/base/progress.h"
#include "core/io/atomic_file.h"
#include "core/volume/image.h"
#include "core/volume/label_layers.h"
#include "core/volume/label_set.h"

// Exports that describe labels, and cannot be read back. `names` must list every id that the labels hold,
// with its layer.

namespace limn {

/// Binary STL of the visible labels' closed surfaces, in LPS millimetres. Throws OutputError and Cancelled.
void writeSurfaces(AtomicFile& out, const Geometry& geometry, const LabelLayers& labels,
                   const LabelSet& names, const Progress& progress);

/// CSV of each label's volume, and of its finite intensities. Throws Cancelled.
std::string statisticsTable(const Image& image, const LabelLayers& labels, const LabelSet& names,
                            const Progress& progress);

}  // namespace limn
