#include "widgets/window/docks.h"

#include <QAction>
#include <QBoxLayout>
#include <QScrollArea>

#include <ranges>
#include "widgets/common/theme.h"
#include "widgets/crops/crops_panel.h"
#include "widgets/finishing/finishing_panel.h"
#include "widgets/measure/measure_panel.h"
#include "widgets/review/comparison_section.h"
#include "widgets/review/verdict_section.h"
#include "widgets/workbench/preferences.h"
#include "widgets/worklist/work_list_panel.h"

namespace limn {
namespace {

QString tr(const char* text) {
    return QDockWidget::tr(text);
}

/// So that a tall panel cannot make the window larger than a small screen.
QWidget* scrollable(QWidget* panel) {
    auto* area = new QScrollArea;
    area->setWidget(panel);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setMinimumWidth(panel->minimumSizeHint().width() + 10);
    return area;
}

}  // namespace

Docks::Docks(QMainWindow& window, const Actions& actions, Toolbox& toolbox)
    : window_(window),
      measurements_(new MeasurePanel(actions)),
      comparison_(new ComparisonSection(actions)),
      verdict_(new VerdictSection(actions)),
      workList_(new WorkListPanel(actions.bench.cases().walker())),
      finishing_(new FinishingPanel(actions.bench.tasks())) {
    Workbench& bench = actions.bench;
    window.setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    side_ = addDock("labels", tr("Labels"), {}, "F5", Qt::LeftDockWidgetArea, nullptr);
    workListDock_ = addDock("workList", tr("Work List"), "folder", "F6", Qt::RightDockWidgetArea, workList_);
    QDockWidget* finishing = addDock("finishing", tr("Finishing"), "finishing", "F7", Qt::RightDockWidgetArea,
                                     scrollable(finishing_));
    QObject::connect(
        finishing->toggleViewAction(), &QAction::triggered, finishing,
        [this, finishing] {
            constexpr int kTitleAndMargin = 50;
            if (workListDock_->isHidden()) return;
            window_.resizeDocks({finishing}, {finishing_->sizeHint().height() + kTitleAndMargin},
                                Qt::Vertical);
        },
        Qt::QueuedConnection);
    addDock("measure", tr("Measure"), "table", "F9", Qt::BottomDockWidgetArea, measurements_);
    addReview();
    addCrops(bench);
    shareTheBottom();
    for (QDockWidget* dock : all_) dock->setVisible(dock == side_);
    firstLayout_ = window.saveState(Preferences::kVersion);

    QObject::connect(&bench, &Workbench::listChanged, workList_, &WorkListPanel::follow);
    workList_->addLearning(bench.learning());
    workList_->mayFinish = [&bench] {
        return bench.tasks().attempt([&] { bench.requireOwnLabelsOnShow(); });
    };
    QObject::connect(&bench, &Workbench::opened, side_,
                     [this, &bench] { fitLabelNames(bench.document().labelSet()); });
    QObject::connect(&bench, &Workbench::learningChanged, workList_, &WorkListPanel::follow);
    QObject::connect(&bench, &Workbench::saveFailed, workList_, &WorkListPanel::askHowToGoOn);
    QObject::connect(&bench, &Workbench::sessionChanged, finishing_, &FinishingPanel::setSession);
    QObject::connect(&toolbox, &Toolbox::changed, finishing_, [this, &bench, &toolbox] {
        finishing_->setLabel(bench.session() ? toolbox.subject() : kNoLabel);
    });
    QObject::connect(finishing_, &FinishingPanel::noted, &bench,
                     [&bench](const QString& text) { bench.tell({Notice::Kind::Info, text}); });
}

QDockWidget* Docks::addDock(const QString& id, const QString& title, const QString& iconName,
                            const QString& key, Qt::DockWidgetArea area, QWidget* panel) {
    auto* dock = new QDockWidget(title, &window_);
    dock->setObjectName(id + "Dock");
    dock->setFeatures(QDockWidget::DockWidgetClosable | QDockWidget::DockWidgetMovable);
    dock->setWidget(panel);
    QAction* toggle = dock->toggleViewAction();
    toggle->setObjectName(id);
    toggle->setShortcut(QKeySequence(key));
    toggle->setToolTip(tr("Show or hide the %1 panel  (%2)").arg(title, key));
    toggle->setIconVisibleInMenu(false);
    if (!iconName.isEmpty()) toggle->setIcon(icon(iconName));
    window_.addDockWidget(area, dock);
    all_ << dock;
    return dock;
}

void Docks::showWorkList() const {
    workListDock_->show();
    const int wanted = std::min(workList_->widthForNames(), window_.width() / 3);
    if (wanted > workListDock_->width() || wanted > workList_->minimumSizeHint().width())
        window_.resizeDocks({workListDock_}, {wanted}, Qt::Horizontal);
}

// It never gets narrower, as the user may have set it.
void Docks::fitLabelNames(const LabelSet& labels) const {
    constexpr int kOtherColumns = 175, kMostMeasured = 300;
    int widest = 0;
    for (const LabelInfo& label : labels | std::views::take(kMostMeasured))
        widest = std::max(widest, side_->fontMetrics().horizontalAdvance(QString::fromStdString(label.name)));
    const int wanted = std::min(widest + kOtherColumns, window_.width() / 4);
    QTimer::singleShot(0, side_, [this, wanted] {
        if (wanted > side_->width()) window_.resizeDocks({side_}, {wanted}, Qt::Horizontal);
    });
}

void Docks::addReview() {
    auto* panel = new QWidget;
    auto* row = new QHBoxLayout(panel);
    row->setContentsMargins(8, 4, 8, 4);
    row->setSpacing(14);
    row->addWidget(comparison_, 7);
    row->addWidget(verdict_, 3);
    review_ = addDock("review", tr("Review"), "review", "Ctrl+R", Qt::BottomDockWidgetArea, panel);
}

void Docks::addReviewCommands(QMenu& menu) const {
    const auto reveal = [this] {
        if (review_->isHidden()) review_->toggleViewAction()->trigger();
    };
    comparison_->addCommands(menu, reveal);
    menu.addSeparator();
    verdict_->addCommands(menu, reveal);
}

// One at a time, so that a small screen keeps room for the views.
void Docks::shareTheBottom() {
    constexpr int kTableHeight = 200;
    for (QDockWidget* dock : all_) {
        if (window_.dockWidgetArea(dock) != Qt::BottomDockWidgetArea) continue;
        // This comes before the dock shows. Two side by side, even for a moment, would widen the window.
        QObject::connect(dock->toggleViewAction(), &QAction::toggled, dock, [this, dock](bool shown) {
            // Docks hide as the window goes, when this object has gone already.
            if (!shown || !dock->isHidden()) return;
            for (QDockWidget* other : all_) {
                if (other != dock && window_.dockWidgetArea(other) == window_.dockWidgetArea(dock))
                    other->hide();
            }
        });
        QObject::connect(dock->toggleViewAction(), &QAction::triggered, dock, [this, dock](bool shown) {
            if (!shown) return;
            if (dock == review_ || dock->widget() == measurements_)
                window_.resizeDocks({dock}, {kTableHeight}, Qt::Vertical);
        });
    }
}

void Docks::addCrops(Workbench& bench) {
    auto* crops = new CropsPanel(bench.compute(), bench.worker());
    addDock("crops", tr("Crops"), "crops", "F8", Qt::BottomDockWidgetArea, crops);
    Scene& scene = bench.scene();
    const auto passLabels = [crops, &bench] {
        const Document& document = bench.document();
        crops->setLabels(document.shown(), document.labelSet(), document.isCoarse());
    };
    const auto passImages = [crops, &bench] {
        const std::vector<CaseImage> images = bench.session()->images();
        crops->setFurtherImages({images.begin() + 1, images.end()});
        crops->setLooks(bench.scene().images());
    };
    const auto passStudy = [=](const Session* session) {
        crops->setStudy(session ? std::optional(session->study()) : std::nullopt);
        if (!session) return;
        passLabels();
        passImages();
    };
    // A frame's labels must never meet another frame's image.
    const auto lags = std::make_shared<bool>(false);
    QObject::connect(&bench, &Workbench::sessionChanged, crops, [=](const Session* session) {
        *lags = false;
        passStudy(session);
    });
    QObject::connect(&scene, &Scene::frameRested, crops, [=, &bench] {
        *lags = false;
        passStudy(bench.session());
    });
    QObject::connect(&bench, &Workbench::documentChanged, crops, [=](const Change& change) {
        *lags = *lags || change.frame;
        if (*lags) return;
        if (!change.shown.empty() || change.labelSet) passLabels();
        if (change.images) passImages();
    });
    QObject::connect(&scene, &Scene::appearanceChanged, crops, [crops, &scene] {
        if (!scene.empty()) crops->setLooks(scene.images());
    });
    QObject::connect(crops, &CropsPanel::cropChosen, &scene,
                     [&scene](const Geometry& crop, const WorldPoint& focus) {
                         scene.outline(crop);
                         scene.setCrosshair(focus);
                     });
    QObject::connect(crops, &CropsPanel::cropCleared, &scene, [&scene] { scene.outline({}); });
}

QList<QAction*> Docks::toggles() const {
    QList<QAction*> actions;
    for (const QDockWidget* dock : all_) actions << dock->toggleViewAction();
    return actions;
}

QByteArray Docks::layout() const {
    return putAway_ ? *putAway_ : window_.saveState(Preferences::kVersion);
}

void Docks::restore(const QByteArray& layout) {
    if (putAway_) {
        putAway_ = layout;
    } else if (!window_.restoreState(layout, Preferences::kVersion)) {
        window_.restoreState(firstLayout_, Preferences::kVersion);
    }
}

void Docks::setPutAway(bool away) {
    if (away == putAway_.has_value()) return;
    if (away) {
        putAway_ = layout();
        for (QDockWidget* dock : all_) dock->hide();
    } else {
        restore(*std::exchange(putAway_, {}));
    }
    for (QAction* toggle : toggles()) toggle->setEnabled(!away);
}

}  // namespace limn
