#pragma once

#include <QObject>
#include <QTimer>
#include <optional>

#include "core/display/slice_picture.h"
#include "core/display/units.h"
#include "core/display/view_plane.h"
#include "core/edit/document.h"
#include "core/io/study.h"

namespace limn {

/// How the views draw. None of it changes the work.
struct Appearance {
    IntensityWindow window;
    double fillOpacity = 0.25;
    bool overlay = true;
    bool doubt = false;
    bool crosshair = true;
    bool interpolate = true;
    bool seeThrough = false;
    bool volumeRendering = false;

    bool operator==(const Appearance&) const = default;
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

    const Appearance& appearance() const { return appearance_; }
    /// The window from black to white, which runs backwards in a study that is meant to look inverted.
    IntensityWindow shadedWindow() const {
        return study_.inverted ? appearance_.window.inverted() : appearance_.window;
    }
    /// Sets one member, as in adjust(&Appearance::doubt, true).
    template <typename T>
    void adjust(T Appearance::* member, const std::type_identity_t<T>& value) {
        if (appearance_.*member == value) return;
        appearance_.*member = value;
        Q_EMIT appearanceChanged();
    }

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
    /// The appearance, or the labels' colours.
    void appearanceChanged();
    /// Something that is drawn over the image has changed within the box.
    void overlayChanged(const limn::Box& box);
    void labelsChanged();
    /// The region, the outlined box, or whether the labels are coarse.
    void annotationsChanged();

private:
    void follow(const Change& change);
    void repaintPalette();

    Study study_;
    Document* document_ = nullptr;
    Document::Subscription subscription_;
    Palette palette_;
    Index3 crosshair_;
    Size3 lastSize_;
    Appearance appearance_;
    std::optional<LabelVolume> highlight_;
    Box highlightBox_;
    QTimer highlightTimer_;
    std::optional<Corners> outlined_;
    bool coarse_ = false;
};

}  // namespace limn
