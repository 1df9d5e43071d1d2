#pragma once

#include "widgets/workbench/workbench.h"

namespace limn {

/// Watches the user's strokes, and speaks up where one may not do what they meant: it takes voxels from
/// another label, or is refined on another image than the one that it was drawn on.
class StrokeAdvice : public QObject {
    Q_OBJECT

public:
    explicit StrokeAdvice(Workbench& bench);

    /// Call before drawing.
    void expect(const Ink& ink, const std::optional<Index3>& start);

private:
    /// Strokes of one label, one after another.
    struct Run {
        Label label = kNoLabel;
        /// The label's layer before the first.
        LabelVolume before;
        /// Those that were only proposed then.
        LabelTrusts proposed;
        bool direct = false;
        /// Whether a stroke's result is still to be looked at, and the edit that the last one looked at was
        /// of.
        bool pending = true;
        std::uint64_t edit = 0;
        std::int64_t toldVoxels = 0;
        std::optional<Label> lockedBeneath;
    };

    void review();
    void offerLayer(const QString& why, bool recommended = true);
    void offerShownImage(Label id);

    Workbench& bench_;
    std::optional<Run> run_;
    std::set<std::pair<Label, std::string>> offeredImages_;
};

}  // namespace limn
