#pragma once

#include "core/edit/work.h"

// Changes to work that keep each label's voxels and strokes in its own layer.

namespace limn {

/// With each label's strokes in its layer. Background strokes stay.
LabelLayers strokesInLayers(const LabelLayers& scribbles, const LabelSet& labels);

/// Replaces the accepted labels but the locked ones, and takes names and colours from `names`. A label keeps
/// its layer if it fits there; one with no strokes takes the file's, if that has several. Throws InputError
/// if the layers run out.
void takeLabels(Work& work, const LabelLayers& labels, const LabelSet& names);

/// The same for each frame. Those that are marked as carried become proposals.
void takeLabels(Snapshot& now, const LabelsInTime& frames, const LabelSet& names);

/// Moves the labels and strokes of the closed frames into the layers that the label set now gives them.
/// Throws InputError if they overlap there.
void alignClosedFrames(Work& work);

/// Replaces the strokes. Those of a file with one layer go to their labels' layers, and its background
/// strokes to all that have labels or strokes.
void takeStrokes(Work& work, const LabelLayers& scribbles);

/// A label of that layer which shares voxels or strokes with this one, if there is any.
std::optional<Label> obstacleTo(const Work& work, const LabelLayers& shown, Label id, int layer);

/// See Document::moveToLayer().
void moveLabel(Work& work, const LabelLayers& shown, Label id, int layer,
               const std::optional<LabelVolume>& earlier);

}  // namespace limn
