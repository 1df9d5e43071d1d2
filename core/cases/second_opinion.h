#pragma once

#include "core/cases/comparison.h"
#include "core/edit/document.h"
#include "core/io/import_labels.h"
#include "core/measure/differences.h"
#include "core/session/work_origin.h"

namespace limn {

/// Where a work list's second sets lie: in one folder, each named after its case in the same way.
struct SecondSource {
    std::filesystem::path list, folder;
    /// What follows the case's name.
    std::string ending;

    /// Nothing unless the file's name starts with that of a work list's case.
    static std::optional<SecondSource> of(const std::filesystem::path& file, const CaseTicket& ticket);
    /// Nothing for a case of another list. The file may not exist.
    std::optional<std::filesystem::path> fileFor(const CaseTicket& ticket) const;
};

/// A second set of labels for the open case, and what the reviewer has decided. A copy is a snapshot.
class SecondOpinion {
public:
    /// How it stands against the case's labels at one moment.
    struct Standing {
        /// With the case's ids and layers.
        LabelLayers theirs;
        Comparison figures;
        /// Without those in which the reviewer has kept the case's side.
        Differences open;
    };

    /// Matches its labels with the case's by name. Throws InputError and Cancelled.
    static SecondOpinion read(const std::filesystem::path& file, const Study& study, const LabelSet& known,
                              Warnings& warnings, const Progress& progress = {});

    /// If it has time points, the figures are then of this one.
    void showTimePoint(int point) {
        if (!read_.inTime.empty()) read_.voxels = read_.inTime.at(point).voxels;
        kept_.clear();
    }
    /// The case's labels, and those that only this set has.
    LabelSet namesBeside(const LabelSet& known) const;
    /// Its own labels, in the layers of those names.
    LabelLayers labelsIn(const LabelSet& names) const;
    /// Any thread may call it. Throws InputError and Cancelled.
    Standing against(const LabelLayers& ours, const LabelSet& known, const Geometry& grid, double tolerance,
                     const Progress& progress = {}) const;
    void keepOurs(const Difference& difference) {
        kept_.push_back(std::make_shared<const Difference>(difference));
    }
    /// One undo step. The difference must be from the labels that are on screen. Throws InputError.
    void takeTheirs(const Difference& difference, Document& document) const;

private:
    ImportedLabels read_;
    std::vector<std::shared_ptr<const Difference>> kept_;
};

}  // namespace limn
