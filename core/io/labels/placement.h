#pragma once

#include "core/io/import_labels.h"
#include "core/io/volumes/volume_reader.h"

// From another grid onto a study's, by position in the patient.

namespace limn {

/// The voxels of `grid`, and beyond its edges, whose centres lie in the upright box round the points.
Box boxAround(const Geometry& grid, std::span<const WorldPoint> points);
/// The same, round a box of the grid `from`.
Box boxIn(const Geometry& grid, const Geometry& from, const Box& part);

/// Whether `from` is a piece of `to`'s grid, continued beyond its edges, with the axes in any order and
/// sense.
bool isWholeMapping(const Geometry& from, const Geometry& to);

/// Whether two grids of one size lie apart, and one is at the origin and along the axes, as it is saved by a
/// script that has dropped the header.
bool hasLostPosition(const Geometry& a, const Geometry& b);

/// Warns if the axes of a file's grid are flipped or swapped against the study's.
void reportTurn(const Geometry& from, const Geometry& to, Warnings& warnings);

/// Where a file's voxels lie. That is what its header says, unless it or the study has no position of its own
/// and both have the same size: then it is the study's grid. Throws InputError if they do not overlap.
Geometry positionOf(const std::filesystem::path& file, const VolumeHeader& header, const Study& study,
                    Warnings& warnings);

/// Notes whether anything that was drawn lies outside the study.
class Reach {
public:
    explicit Reach(const Geometry& grid) : grid_(grid) {}

    /// Takes a box of the study's grid, or of another.
    void add(const Box& drawn);
    void add(const Geometry& from, const Box& drawn) { add(boxIn(grid_, from, drawn)); }

    /// Adds the warnings about resampling and about what was cut off. Throws InputError if nothing is left.
    void report(const std::filesystem::path& file, ImportedLabels& imported) const;

private:
    const Geometry& grid_;
    bool anyOutside_ = false;
};

/// Moves the voxels from the grid `from` to the study's, and warns of any loss. Throws InputError and
/// Cancelled.
void placeOnStudy(const std::filesystem::path& file, const Geometry& from, const Study& study,
                  ImportedLabels& imported, const std::stop_token& stop);

}  // namespace limn
