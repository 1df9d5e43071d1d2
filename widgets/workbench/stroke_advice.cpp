#include "widgets/workbench/stroke_advice.h"

#include <QLocale>

#include "core/edit/takeover.h"
#include "widgets/common/text.h"

namespace limn {
namespace {

constexpr auto kLayerTopic = "layer", kEvidenceTopic = "evidence";

}  // namespace

StrokeAdvice::StrokeAdvice(Workbench& bench) : bench_(bench) {
    connect(&bench, &Workbench::sessionChanged, this, [this] {
        run_.reset();
        offeredImages_.clear();
    });
    connect(&bench.scene(), &Scene::frameChanged, this, [this] { run_.reset(); });
    // Queued, since an edit first clears the hints away.
    connect(&bench, &Workbench::documentChanged, this, &StrokeAdvice::review, Qt::QueuedConnection);
}

void StrokeAdvice::expect(const Ink& ink, const std::optional<Index3>& start) {
    if (ink.kind != Ink::Kind::Scribble && ink.kind != Ink::Kind::Paint) return;
    const Document& document = bench_.document();
    const LabelVolume& layer = document.shown()[document.labelSet().describe(ink.label).layer];
    const bool goesOn =
        run_ && run_->label == ink.label && (run_->pending || run_->edit == document.lastEdit());
    if (!goesOn) run_ = Run{ink.label, layer, document.work().proposed};
    run_->direct = run_->direct || ink.isDirect();
    run_->pending = true;
    run_->edit = document.lastEdit();
    const Label beneath = start ? layer.at(*start) : kNoLabel;
    run_->lockedBeneath =
        document.labelSet().locked().contains(beneath) ? std::optional(beneath) : std::nullopt;
    if (!ink.isDirect()) offerShownImage(ink.label);
}

void StrokeAdvice::review() {
    if (!run_ || !run_->pending || !bench_.document().isSettled()) return;
    const Document& document = bench_.document();
    const LabelSet& labels = document.labelSet();
    const auto nameOf = [&](Label id) { return QString::fromStdString(labels.describe(id).name); };
    if (const std::optional<Label> locked = std::exchange(run_->lockedBeneath, {}))
        offerLayer(
            tr("%1 is locked, so %2 gets none of its voxels.").arg(nameOf(*locked), nameOf(run_->label)));
    if (run_->edit == document.lastEdit()) return;
    run_->pending = false;
    run_->edit = document.lastEdit();

    const int layer = labels.describe(run_->label).layer;
    if (const std::set<Label> moved = movedLabels(document.work(), document.shown());
        moved.contains(run_->label)) {
        bench_.tell({Notice::Kind::Hint, QString::fromStdString(explainMoved(moved, labels)), kLayerTopic});
        return;
    }
    const std::optional<Takeover> taken =
        takeoverBy(run_->label, run_->before, document.shown()[layer],
                   run_->direct ? std::nullopt : std::optional(document.scribbles()[layer]));
    if (!taken || taken->voxels <= std::exchange(run_->toldVoxels, taken->voxels)) return;
    const QString count = QLocale().toString(qlonglong{taken->voxels});
    // Taking voxels from a proposed label is how a proposal is mended.
    offerLayer((taken->labels > 1 ? tr("%1 took %2 from %3 and others.") : tr("%1 took %2 from %3."))
                   .arg(nameOf(run_->label), taken->voxels == 1 ? tr("1 voxel") : tr("%1 voxels").arg(count),
                        nameOf(taken->from)),
               !run_->proposed.contains(taken->from));
}

void StrokeAdvice::offerLayer(const QString& why, bool recommended) {
    const auto separate = [this, id = run_->label, before = run_->before](Session&) {
        run_.reset();
        bench_.whenSettled([this, id, before](const SettledWork&) {
            bench_.document().moveToLayer(id, bench_.document().roomFor(id), before);
        });
    };
    bench_.tell({.kind = Notice::Kind::Hint,
                 .text = why + ' ' +
                         (recommended ? tr("In another layer, it can overlap instead.")
                                      : tr("That mends the proposal, unless the two are meant to overlap.")),
                 .topic = kLayerTopic,
                 .choices = {{tr("Keep Both"), bench_.forFrame(separate)}},
                 .recommends = recommended});
}

void StrokeAdvice::offerShownImage(Label id) {
    const Scene& scene = bench_.scene();
    const LabelInfo label = bench_.document().labelSet().describe(id);
    const int evidence = scene.numberOf(label.evidence);
    const std::string shown = scene.image().name;
    if (evidence == scene.shownImage() || !offeredImages_.emplace(id, shown).second) return;
    const auto choose = [id, name = scene.shownImage() == 0 ? std::string() : shown](Session& session) {
        session.document().setEvidence(id, name);
    };
    bench_.tell(
        {Notice::Kind::Info,
         tr("%1 is found in %2, and you are drawing on %3.")
             .arg(QString::fromStdString(label.name), QString::fromStdString(scene.images()[evidence].name),
                  QString::fromStdString(shown)),
         kEvidenceTopic,
         {{tr("Find It in %1").arg(asCaption(QString::fromStdString(shown))), bench_.forSession(choose)}}});
}

}  // namespace limn
