#pragma once

#include "core/io/import_labels.h"
#include "core/io/volumes/volume_reader.h"

// The fields that make a NRRD file one of 3D Slicer's segmentations.

namespace limn {

bool describesSegments(const HeaderFields& fields);

/// Names the labels, renumbers ids that repeat between layers, and keeps the layers. Throws InputError.
ImportedLabels mergeSegments(const HeaderFields& fields, std::vector<LabelVolume> layers);

/// `names` must list every id that the labels hold, with its layer.
HeaderFields segmentFields(const Census& labels, const LabelSet& names);

}  // namespace limn
