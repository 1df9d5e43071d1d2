#pragma once

#include "core/edit/document.h"

// Edits of a document's objects as they are on screen. Each is one undo step, and accepts the live result.
// They need a kind of object, and throw InputError if that is locked.
namespace limn {

/// The objects that a path passes through, the longest stretch first.
std::vector<Label> objectsAlong(const Document& document, std::span<const WorldPoint> path);

/// Gives them all the first one's id.
void mergeObjects(Document& document, const std::vector<Label>& ids);
void deleteObjects(Document& document, const std::vector<Label>& ids);
/// Cuts the object that a line on one slice crosses most. On other slices the cut follows its narrowing.
/// Returns the id of the smaller part, which is new; nothing if the line leaves the object on one side.
std::optional<Label> splitObject(Document& document, const WorldVector& planeNormal,
                                 std::span<const WorldPoint> line);

/// Adds objects that were found by learning from a box that the user has finished. No object loses a voxel,
/// and nothing changes in the box. One that is cut off at its side goes on as the object found there does.
/// Returns how many are new.
std::int64_t adoptObjects(Document& document, const LabelVolume& found, const Box& finished);

}  // namespace limn
