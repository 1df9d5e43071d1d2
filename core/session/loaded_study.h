#pragma once

#include "core/base/progress.h"
#include "core/edit/document.h"
#include "core/io/label_files.h"
#include "core/io/regions.h"
#include "core/io/study.h"
#include "core/session/work_file.h"

namespace limn {

/// A study with the work to start from. It is made on a background thread, and becomes a Session.
struct LoadedStudy {
    /// With no work yet. Reads every voxel, for the checksum.
    static LoadedStudy of(Study study);

    enum class IfUnfit : std::uint8_t { Throw, Warn, WarnAndRemember };
    /// Reads further images. Throws Cancelled, and InputError if asked to.
    void addImages(const std::vector<ImageSource>& sources, IfUnfit ifUnfit, const Progress& progress = {});
    bool has(const ImageSource& source) const;
    /// Adds those of companionsOf() that the case lacks, as far as the limit and the memory allow. Throws
    /// Cancelled.
    void addCompanions(std::vector<ImageSource> companions, const Progress& progress = {});

    /// Takes work that was stored, and reads those of its images that are not here yet. Paths within `before`
    /// are now within `now`, if they are found there. Throws as matchTo() does, and Cancelled.
    void resume(StoredWork stored, const std::filesystem::path& before, const std::filesystem::path& now,
                const Progress& progress = {});

    /// Takes labels or class scores from a file, or masks from several. Named labels get their namesakes'
    /// ids. A file without names holds `regions`, if there are any. Throws InputError and Cancelled.
    void addPrior(const std::vector<LabelFile>& files, const Progress& progress = {},
                  const Regions& regions = {});
    /// Warns of each label whose image the case lacks.
    void checkEvidence();

    /// Opens another frame of the work and of the study.
    void showTimePoint(int point);

    /// Throws InputError.
    void setSpacing(const Spacing& spacing);

    /// Makes the study fit work that was stored with that origin, with a warning if its voxels have changed.
    /// Throws InputError if it now has another grid.
    void matchTo(const WorkOrigin& stored);

    Study study;
    WorkOrigin origin;
    Work work;
    /// The result of the work's strokes, if it was saved with them.
    std::optional<LiveResult> result;
    /// The undo steps that the case was left with. They count only if its work is still the same.
    std::optional<Document::Past> past;
    /// A model's scores, which the session turns into labels.
    std::shared_ptr<const ClassScores> prediction;
    /// Why the labels that it took may be none, or another study's; empty if they look right.
    std::string suspicion;
    /// Whether the work is stored nowhere else.
    bool unsaved = false;
    /// The journal that the work came from. It is removed once the work is safe in a new one.
    std::filesystem::path recoveredFrom;
    /// The study's own warnings, and those about the work.
    Warnings warnings;
    /// The first image of each further file that the user named with it.
    std::vector<CaseImage> asked;
};

/// The study's own first. Those that could not be read are left out.
std::vector<CaseImage> imagesOf(const Study& study, const Work& work);
/// Those that the images were read from, and that no output may replace.
std::vector<std::filesystem::path> filesOf(const Study& study, const std::vector<CaseImage>& further);

/// The same place within `now`, if the path lay within `before` and something is there; otherwise as it was.
std::filesystem::path rebased(const std::filesystem::path& path, const std::filesystem::path& before,
                              const std::filesystem::path& now);

}  // namespace limn
