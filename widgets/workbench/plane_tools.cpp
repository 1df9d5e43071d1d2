#include "widgets/workbench/plane_tools.h"

#include "core/display/label_centre.h"
#include "widgets/common/text.h"

namespace limn {
namespace {

constexpr auto kPlanesTopic = "planes";

void alignWith(Workbench& bench, const WorldPoint& pivot, const WorldVector& direction) {
    bench.scene().setTurn(Turn::of(bench.scene().geometry(), pivot).along(direction));
    bench.tell(
        {Notice::Kind::Info,
         Workbench::tr(
             "One view now looks along that line, and two show it in its length. Shift+D straightens them."),
         kPlanesTopic});
}

}  // namespace

Drag alignDrag(Workbench& bench, const Pointer& start, std::optional<WorldPoint>& first) {
    constexpr double kApartPixels = 6;
    const auto finish = [&bench, &first,
                         least = kApartPixels * start.millimetresPerPixel](std::span<const WorldPoint> path) {
        const WorldPoint to = path.back(),
                         from = (to - path.front()).length() > least ? path.front() : first.value_or(to);
        if ((to - from).length() <= least) {
            first = to;
            bench.scene().setRulers({{to, to}});
            return bench.tell({Notice::Kind::Info, Workbench::tr("Now click the second point, on any slice."),
                               kPlanesTopic});
        }
        first.reset();
        bench.scene().setRulers({{from, to}});
        alignWith(bench, from + (to - from) * 0.5, to - from);
    };
    return {.finishPath = finish, .shape = PathShape::Segment};
}

void alignWithLabel(Workbench& bench, Label id) {
    const Document& document = bench.document();
    const LabelInfo label = document.labelSet().describe(id);
    const LabelVolume& labels = document.shown()[label.layer];
    const std::optional<LongAxis> axis = LongAxis::of(labels, id, document.geometry());
    if (!axis)
        throw InputError("The chosen label has too few voxels to have a long axis",
                         "Draw it first, or pick an object");
    // A bent or hollow label's centre lies outside it.
    const std::optional<Index3> centre = document.geometry().voxelAt(axis->centre);
    const bool inside = centre && labels.at(*centre) == id;
    alignWith(bench, inside ? axis->centre : document.geometry().centreOf(centreOfLabel(labels, id).value()),
              axis->direction);
}

void cutLabels(Workbench& bench, const std::set<Label>& ids, const std::vector<FlatPoint>& outline,
               const Projection& project) {
    const auto apply = [&bench](Session& session, const Offcuts& offcuts) {
        std::int64_t voxels = 0;
        for (const auto& entry : offcuts) {
            for (const Box& run : entry.second.runs()) voxels += run.count();
        }
        if (voxels == 0)
            return bench.tell(
                {Notice::Kind::Info,
                 Workbench::tr(
                     "Nothing of the chosen label lies there. Choose another, or tick Erase every label."),
                 kPlanesTopic});
        const std::size_t checked = session.document().work().checked.size();
        cutAway(session.document(), offcuts);
        const Study& study = session.study();
        const QString from =
            offcuts.size() > 1
                ? Workbench::tr("%1 labels").arg(offcuts.size())
                : QString::fromStdString(session.document().labelSet().describe(offcuts.begin()->first).name);
        bench.tell(
            {Notice::Kind::Info,
             Workbench::tr("Cut %1 from %2.")
                     .arg(QString::fromStdString(formatVolume(voxels, study.geometry(), study.spacingKnown)),
                          from) +
                 uncheckedText(checked - session.document().work().checked.size()),
             kPlanesTopic});
    };
    bench.whenSettled([=, &bench](const SettledWork& settled) {
        bench.tasks().run(
            Workbench::tr("Cutting"),
            [=, labels = settled.shown(), grid = bench.document().geometry()](const Progress& progress) {
                return seenWithin(outline, project, labels, grid, ids, progress);
            },
            bench.forFrame(apply));
    });
}

}  // namespace limn
