#pragma once

#include <QObject>
#include <QTimer>
#include <optional>

#include "core/display/image_look.h"
#include "core/display/units.h"
#include "core/display/view_plane.h"
#include "core/edit/document.h"
#include "core/io/study.h"

namespace limn {

/// How a case's images share the views.
enum class Arrangement : std::uint8_t { One, Fused, SideBySide, Checkerboard };

/// How the views draw. None of it changes the work.
struct Appearance {
    Arrangement arrangement = Arrangement::One;
    /// The strokes of other layers than this are faint.
    int layer = 0;
    double fillOpacity = 0.25;
    /// In pixels.
    double outlineWidth = 2;
    Slab slab;
    /// Whether the chosen label's outline on the neighbouring slice is drawn too.
    bool ghost = false;
    bool overlay = true;
    bool uncertainty = false;
    bool crosshair = true;
    bool interpolate = true;
    bool seeThrough = false;
    bool volumeRendering = false;
    /// Only the chosen labels are shown; of the objects, only those that are picked.
    bool alone = false;

    bool operator==(const Appearance&) const = default;
};

/// Labels that lie over the case's own, to compare.
struct SecondSet {
    LabelLayers labels;
    /// As Differences::map.
    LabelVolume differences;
    /// If given, these are drawn in place of the case's own, under that title.
    std::optional<LabelLayers> first;
    QString title;
    /// What each of kDifferenceColours means.
    std::array<QString, 3> meanings;
};

struct Ruler {
    WorldPoint from, to;
};

/// What all the views show, and what links them: the study, its document, the crosshair and the appearance.
class Scene : public QObject {
    Q_OBJECT

public:
    explicit Scene(QObject* parent = nullptr);

    /// The document must stay until the next show() or clear(). Another frame or spacing of the study that
    /// was last shown keeps the crosshair.
    void show(const Study& study, Document& document);
    void clear();
    /// So that show() starts afresh, also for the same study.
    void forgetPlace() { lastSize_ = {}; }
    bool empty() const { return document_ == nullptr; }

    // These need a scene that is not empty.
    const Study& study() const { return study_; }
    const Geometry& geometry() const { return study_.geometry(); }
    Document& document() const { return *document_; }
    LengthUnit unit() const { return unitFor(geometry(), study_.spacingKnown); }

    const Palette& palette() const { return palette_; }

    const Index3& crosshair() const { return crosshair_; }
    /// Both move it to the nearest voxel of the study.
    void setCrosshair(Index3 voxel);
    void setCrosshair(const WorldPoint& at);
    /// Where the views' slices meet: the crosshair's centre, unless they are turned.
    const WorldPoint& focus() const { return focus_; }

    /// Nothing while the views follow the grid.
    const std::optional<Turn>& turn() const { return turn_; }
    /// The crosshair goes to the pivot.
    void setTurn(const std::optional<Turn>& turn);
    ViewPlane plane(Orientation orientation) const { return {geometry(), orientation, turn_}; }

    /// The labels that the user works on, with the one that is drawn with first.
    const std::vector<Label>& chosen() const { return chosen_; }
    Label chosenLabel() const { return chosen_.empty() ? kNoLabel : chosen_.front(); }
    void choose(std::vector<Label> ids);

    const Appearance& appearance() const { return appearance_; }
    /// Sets one member, as in adjust(&Appearance::uncertainty, true).
    template <typename T>
    void adjust(T Appearance::* member, const std::type_identity_t<T>& value) {
        if (appearance_.*member == value) return;
        appearance_.*member = value;
        if (std::exchange(paintedAlone_, appearance_.alone) != appearance_.alone && !empty())
            repaintPalette();
        Q_EMIT appearanceChanged();
    }

    // These need a scene that is not empty, too.
    const std::vector<ImageLook>& images() const { return images_; }
    /// The image that is on show or, where several are, the one whose window is being set. From 0.
    int shownImage() const { return shownImage_; }
    const ImageLook& image() const { return images_[shownImage_]; }
    /// 0 if there is no image of that name.
    int numberOf(const std::string& name) const;
    void showImage(int number);
    /// Sets one member of the shown image's look.
    template <typename T>
    void adjust(T ImageLook::* member, const std::type_identity_t<T>& value) {
        if (empty() || image().*member == value) return;
        images_[shownImage_].*member = value;
        Q_EMIT appearanceChanged();
    }

    /// The objects that commands act on, in the order of their picking.
    const std::vector<Label>& selection() const { return selection_; }
    /// The last of them, or kNoLabel.
    Label picked() const { return selection_.empty() ? kNoLabel : selection_.back(); }
    /// Ids that are no objects are left out.
    void pick(std::vector<Label> ids);

    /// Tints the voxels that a tool would take, or none.
    void setPreview(std::optional<LabelVolume> voxels);
    const std::optional<LabelVolume>& preview() const { return preview_; }
    void setSecondSet(std::optional<SecondSet> set);
    const std::optional<SecondSet>& secondSet() const { return secondSet_; }
    void setRulers(std::vector<Ruler> rulers);
    const std::vector<Ruler>& rulers() const { return rulers_; }
    /// Numbers these voxels, from 1.
    void setPins(std::vector<Index3> voxels);
    const std::vector<Index3>& pins() const { return pins_; }

    /// While the frames play, every view follows each. Otherwise only the active one does, until the user
    /// rests.
    void setPlaying(bool playing) { playing_ = playing; }
    bool isPlaying() const { return playing_; }

    /// Briefly lights the voxels that are not zero.
    void flash(const LabelVolume& voxels);
    const std::optional<LabelVolume>& highlight() const { return highlight_; }

    /// Outlines a grid, such as a crop's, or nothing.
    void outline(const std::optional<Geometry>& grid);
    const std::optional<Corners>& outlined() const { return outlined_; }
    /// The box that limits refinement, if there is one.
    std::optional<Corners> region() const;

Q_SIGNALS:
    void studyChanged();
    void crosshairMoved();
    void turned();
    /// A label has another colour, or is shown or hidden.
    void paletteChanged();
    void choiceChanged();
    /// Another time point is open.
    void frameChanged();
    /// It has been for a moment, so that what is slow to follow may do so.
    void frameRested();
    /// Which images there are.
    void imagesChanged();
    /// The appearance, the images' looks, or the labels' colours.
    void appearanceChanged();
    /// Something that is drawn over the image has changed within the box.
    void overlayChanged(const limn::Box& box);
    void labelsChanged();
    void selectionChanged();
    /// The region, the outlined box, the rulers, the pins, the draft, the checked slices, or whether the
    /// labels are coarse.
    void annotationsChanged();
    /// A view could not read a part of a stack, or has read it after all.
    void readFailed(const QString& message);
    void readHealed();

private:
    void follow(const Change& change);
    void moveCrosshair(Index3 voxel, const std::optional<WorldPoint>& focus);
    void repaintPalette();
    void listImages();
    void followFrame();
    std::vector<CaseImage> heldImages() const;

    Study study_;
    Document* document_ = nullptr;
    Document::Subscription subscription_;
    Palette palette_;
    Index3 crosshair_;
    WorldPoint focus_;
    std::optional<Turn> turn_;
    std::vector<Label> chosen_;
    Size3 lastSize_;
    Appearance appearance_;
    /// Between studies they have no voxels, and pass their colours on to the next images of their names.
    std::vector<ImageLook> images_;
    int shownImage_ = 0;
    std::optional<LabelVolume> highlight_;
    Box highlightBox_;
    QTimer highlightTimer_, restTimer_;
    std::optional<Corners> outlined_;
    std::vector<Label> selection_;
    std::optional<LabelVolume> preview_;
    std::optional<SecondSet> secondSet_;
    std::vector<Ruler> rulers_;
    std::vector<Index3> pins_;
    bool coarse_ = false, playing_ = false, paintedAlone_ = false;
};

}  // namespace limn
