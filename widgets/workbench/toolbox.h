#pragma once

#include "core/edit/brush.h"
#include "widgets/views/drag.h"
#include "widgets/workbench/polygon_tool.h"
#include "widgets/workbench/stroke_advice.h"

namespace limn {

enum class Tool : std::uint8_t {
    Click,
    Encircle,
    Scribble,
    Background,
    EraseStrokes,
    Paint,
    Erase,
    LassoFill,
    LassoCut,
    Polygon,
    PlaneCut,
    Region,
    Crosshair,
    Contrast,
    Threshold,
    Ruler,
    Turn,
    Align,
    Pick,
    Split,
    Merge,
};

constexpr bool isBrush(Tool tool) {
    return tool >= Tool::Scribble && tool <= Tool::Erase;
}

/// Whether it gives voxels to a label directly, or takes them away so.
constexpr bool paints(Tool tool) {
    return tool == Tool::Paint || tool == Tool::LassoFill || tool == Tool::Polygon;
}

constexpr bool erases(Tool tool) {
    return tool == Tool::Erase || tool == Tool::LassoCut || tool == Tool::PlaneCut;
}

constexpr bool needsObjects(Tool tool) {
    return tool >= Tool::Pick;
}

struct ToolOptions {
    Tool tool = Tool::Scribble;
    Label label = kNoLabel;
    Brush brush;
    /// Only voxels within this range are painted.
    std::optional<IntensityRange> range;
    /// As Ink::over.
    std::optional<Label> over;
    /// As in PolygonTool.
    bool clings = false;
    /// Whether the tools that erase take every label, and not just the chosen one.
    bool eraseAll = false;
    /// Where the threshold looks.
    std::optional<Box> box;
};

/// The chosen tool, label and brush. It turns a drag in a view into an edit of the document.
class Toolbox : public QObject, public SliceTool {
    Q_OBJECT

public:
    explicit Toolbox(Workbench& bench);

    const ToolOptions& options() const { return options_; }
    /// Sets one member, as in choose(&ToolOptions::tool, Tool::Paint).
    template <typename T>
    void choose(T ToolOptions::* member, const std::type_identity_t<T>& value) {
        options_.*member = value;
        announce();
    }

    /// The labels that the list's commands act on. The chosen one comes first.
    const std::vector<Label>& selection() const { return selection_; }
    void select(std::vector<Label> ids);
    /// The labels that stepLabel() goes through, as the list shows them.
    void setOrder(std::vector<Label> ids) { order_ = std::move(ids); }

    // These need a session.
    bool choseObjects() const { return bench_.document().labelSet().describe(options_.label).objects; }
    /// The chosen label, or if that is the kind of object, the object that is picked.
    Label subject() const { return choseObjects() ? bench_.scene().picked() : options_.label; }
    void stepBrush(int presses);
    /// Chooses the label so many places down the list, round its ends.
    void stepLabel(int places);
    /// Adds a label, with the layer and image of the chosen one, and gets ready to scribble it. Throws
    /// InputError.
    void addLabel();
    /// Moves the object that was last marked on to the next of its extents.
    void stepExtent();
    /// What paints subject() directly. Nothing, with a message, if that cannot be done.
    std::optional<Ink> directInk();
    PolygonTool polygon() const { return {bench_.scene(), options_.clings}; }

    Drag begin(const ViewPlane& plane, const Pointer& start) override;
    void takeAway(const ViewPlane& plane, const Pointer& at) override;
    bool takeDoubleClick() override;
    std::vector<WorldPoint> lineTo(const ViewPlane& plane, const Pointer& at) const override;
    void cut(const std::vector<FlatPoint>& outline, const Projection& project) override;
    Look look() const override;

Q_SIGNALS:
    void changed();

private:
    void announce();
    int layer() const;
    void followSession();
    void followLabels();
    Ink inkFor(const Pointer& start) const;
    bool prepareFor(Ink& ink);
    Label objectFor(const Ink& ink, const std::optional<Index3>& start) const;
    Drag boxDrag(const ViewPlane& plane, const Pointer& start);
    Drag promptDrag(const Ink& ink, const ViewPlane& plane, const Pointer& start);
    Drag planeCutDrag(const ViewPlane& plane, const Pointer& start);
    void mentionExtents();
    void mentionCheck(const ViewPlane& plane, const Pointer& start);
    void mentionCover(const Ink& ink, const Index3& start);
    void inkDraft();

    Workbench& bench_;
    ToolOptions options_;
    std::vector<Label> selection_, order_;
    /// Of the chosen label, which may have another id in the next case.
    std::string chosenName_;
    StrokeAdvice advice_;
    std::optional<WorldPoint> firstToAlign_;
    /// The image that was on show when the range was set.
    std::shared_ptr<const Image> rangeImage_;
    /// The grid that the brush's size was chosen for.
    std::optional<BrushSizes> sizes_;
    int editsSinceBegin_ = 0;
    Index3 lastMarked_;
    bool toldOfExtents_ = false;
};

}  // namespace limn
