#pragma once

#include <chrono>
#include <optional>

#include "core/io/label_files.h"
#include "core/volume/case_image.h"

namespace limn {

enum class CaseState : std::uint8_t {
    New,
    /// It came with labels, which nobody has changed or finished here.
    Supplied,
    InProgress,
    Done,
    Flagged,
};

/// In lower case.
std::string_view nameOf(CaseState state);

/// A case that was sent back is in progress until it is done again.
enum class Review : std::uint8_t { None, Approved, SentBack };

std::string_view nameOf(Review review);

/// Who did something, and when.
struct Signature {
    static Signature now();

    /// Empty if it is not known.
    std::string author;
    std::chrono::sys_time<std::chrono::milliseconds> time;
};

/// One set of a case's labels.
struct RecordedLabels {
    enum class Origin : std::uint8_t { Supplied, Proposed, Finished };

    std::vector<LabelFile> files;
    Origin origin = Origin::Supplied;
    /// Of the files' bytes. 0 until something depends on it.
    std::uint32_t checksum = 0;
    Signature made;
};

std::string_view nameOf(RecordedLabels::Origin origin);

struct Verdict {
    Review review = Review::None;
    /// The checksum of the labels that were approved.
    std::uint32_t labels = 0;
    Signature given;
};

/// A reviewer's remark on a place in a case.
struct Note {
    /// UTF-8.
    std::string text;
    /// A voxel, so that it stays with the labels if the spacing is changed.
    Index3 voxel;

    bool operator==(const Note&) const = default;
};
using Notes = std::vector<Note>;

/// What is known of the work that was last saved on a case.
struct SavedWork {
    /// The first gives the grid.
    std::vector<ImageSource> images;
    Size3 size;
    /// The checksum of the case's labels at the time; 0 if it had none.
    std::uint32_t base = 0;
    FramesAre framesAre = FramesAre::Channels;
};

/// All that is known of one case of a work list. docs/storage.md describes its file.
struct CaseRecord {
    static constexpr int kVersion = 1;

    /// Paths are stored from the list's folder. Throws std::exception for text that text() has not given.
    static CaseRecord parse(std::string_view text, const std::filesystem::path& folder);
    std::string text(const std::filesystem::path& folder) const;

    CaseState state() const;
    /// Whether somebody stands behind its labels, so that they may be measured and trained on.
    bool isFinished() const { return state() == CaseState::Done || state() == CaseState::Supplied; }
    /// The final labels, or else the supplied ones. Null if it has neither.
    const RecordedLabels* labels() const { return final ? &*final : (supplied ? &*supplied : nullptr); }
    /// Whether Limn wrote the final labels, so that they have the folder's ids.
    bool isFinishedHere() const { return final && final->origin == RecordedLabels::Origin::Finished; }

    /// `final` lies in labels/final/.
    std::optional<RecordedLabels> final, supplied, proposed;
    std::optional<SavedWork> work;
    /// The work differs from the labels.
    bool unfinished = false;
    bool flagged = false;
    Verdict verdict;
    Notes notes;

    // These are not stored.
    /// Why the case cannot be used.
    std::optional<InputError> problem;
    /// Further files of its name in labels/final/.
    std::vector<std::filesystem::path> rivals;
};

}  // namespace limn
