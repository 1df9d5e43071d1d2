#include "widgets/window/main_window.h"

#include <QActionGroup>
#include <QApplication>
#include <QBoxLayout>
#include <QFileInfo>
#include <QKeyEvent>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>
#include <QToolBar>
#include <QToolButton>

#include "widgets/commands/edit_commands.h"
#include "widgets/commands/figure_commands.h"
#include "widgets/commands/image_commands.h"
#include "widgets/commands/import_commands.h"
#include "widgets/commands/label_commands.h"
#include "widgets/commands/learning_commands.h"
#include "widgets/commands/object_commands.h"
#include "widgets/commands/slice_commands.h"
#include "widgets/commands/time_commands.h"
#include "widgets/commands/view_commands.h"
#include "widgets/common/text.h"
#include "widgets/dialogs/form_dialogs.h"
#include "widgets/dialogs/help_dialogs.h"
#include "widgets/dialogs/layout_dialog.h"
#include "widgets/dialogs/question.h"
#include "widgets/finishing/finishing_panel.h"
#include "widgets/measure/measure_panel.h"
#include "widgets/panels/notice_bar.h"
#include "widgets/panels/option_forms.h"
#include "widgets/panels/side_panel.h"
#include "widgets/panels/start_screen.h"
#include "widgets/panels/status_bar.h"
#include "widgets/window/docks.h"
#include "widgets/window/leave_guard.h"
#include "widgets/worklist/work_list_panel.h"

namespace limn {
namespace {

constexpr QSize kUsualSize(1500, 940);

QString droppedPath(const QDropEvent& event) {
    const QList<QUrl> urls = event.mimeData()->urls();
    return urls.isEmpty() ? QString() : urls.front().toLocalFile();
}

}  // namespace

struct MainWindow::Parts {
    Parts(Workbench& bench, MainWindow& window)
        : actions(bench, window), toolbox(bench), docks(window, actions, toolbox) {}

    Actions actions;
    Toolbox toolbox;
    Docks docks;
    std::optional<StudyCommands> studies;
    std::optional<ImportCommands> imports;
    std::optional<ExportCommands> exports;
    EditActions edit{};
    QList<QList<QAction*>> tools;
    LabelActions labels{};
    ObjectActions objects{};
    ViewActions view{};
    TimeActions time{};
    QAction *cancel = nullptr, *addImage = nullptr;

    QStackedWidget* pages = nullptr;
    StartScreen* start = nullptr;
    ViewGrid* views = nullptr;
    NoticeBar* notices = nullptr;
    QToolBar* toolBar = nullptr;
    QMenu* recent = nullptr;
    std::weak_ptr<const WorkList> list;
};

MainWindow::MainWindow(Workbench& bench, Preferences& preferences, const ComputeChoice& compute)
    : bench_(bench),
      preferences_(preferences),
      compute_(compute),
      parts_(std::make_unique<Parts>(bench, *this)) {
    Parts& parts = *parts_;
    setAcceptDrops(true);
    parts.pages = new QStackedWidget;
    parts.views = new ViewGrid(bench.scene(), parts.toolbox);
    parts.notices = new NoticeBar(bench);
    setCentralWidget(new QWidget);
    auto* column = new QVBoxLayout(centralWidget());
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(parts.pages, 1);
    column->addWidget(parts.notices);

    addFileMenu();
    addEditingMenus();
    column->insertWidget(1, new TimeBar(bench, parts.time, *parts.views));
    addHelpMenu();
    fillToolBar();
    fillSidePanel();
    wireWorkList();
    parts.start = new StartScreen(parts.studies->waysToStart());
    // Its height would otherwise be the least that the views can have.
    parts.start->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    parts.pages->addWidget(parts.start);
    parts.pages->addWidget(parts.views);

    auto* status = new StatusBar(bench, parts.cancel);
    setStatusBar(status);
    connect(parts.views, &ViewGrid::hovered, status, &StatusBar::probe);
    connect(&parts.toolbox, &Toolbox::changed, parts.views, &ViewGrid::showTool);
    connect(&bench, &Workbench::statusChanged, parts.views, &ViewGrid::showTool);
    connect(&parts.toolbox, &Toolbox::changed, this, &MainWindow::showHelp);
    // Queued, so that the start screen does not flash between two studies.
    connect(&bench, &Workbench::sessionChanged, this, &MainWindow::showSession, Qt::QueuedConnection);
    connect(&bench, &Workbench::documentChanged, this,
            [this] { setWindowModified(bench_.document().hasUnsavedWork()); });

    bench.scene().adjust(&Appearance::fillOpacity, preferences.fillOpacity);
    bench.scene().adjust(&Appearance::outlineWidth, preferences.outlineWidth);
    if (!restoreGeometry(preferences.windowGeometry)) {
        resize(kUsualSize.boundedTo(screen()->availableSize() * 0.9));
        if (size() != kUsualSize) setWindowState(Qt::WindowMaximized);
    }
    showRecent();
    showSession();
    parts.docks.restore(preferences.dockLayout);
}

MainWindow::~MainWindow() {
    bench_.cases().close();
}

void MainWindow::open(const OpenRequest& request) {
    parts_->studies->open(request);
}

void MainWindow::offerRecovery() {
    parts_->studies->offerRecovery();
}

void MainWindow::addFileMenu() {
    Parts& parts = *parts_;
    QMenu& file = *menuBar()->addMenu(tr("&File"));
    parts.studies.emplace(parts.actions, file);
    parts.recent = file.addMenu(tr("Open &Recent"));
    file.addSeparator();
    parts.imports.emplace(parts.actions, file);
    file.addSeparator();
    parts.exports.emplace(parts.actions, file);
    parts.docks.measurements().addCommands(file);
    addFigureCommand(parts.actions, file, *parts.views);
    file.addSeparator();
    parts.studies->addStudyCommands(file);
    parts.actions.add(file, {.id = "quit", .text = tr("&Quit"), .keys = {"Ctrl+Q"}, .needsStudy = false},
                      [this] { close(); });
    connect(&bench_, &Workbench::unsavedWork, this, [&parts](const std::function<void()>& then) {
        askAboutUnsavedWork(parts.actions, *parts.exports, then);
    });
    connect(&*parts.studies, &StudyCommands::opened, this, [this](const QString& path) {
        preferences_.remember(path);
        Q_EMIT preferencesChanged();
        showRecent();
    });
}

void MainWindow::addEditingMenus() {
    Parts& parts = *parts_;
    const Actions& actions = parts.actions;
    QMenu& edit = *menuBar()->addMenu(tr("&Edit"));
    parts.edit = addEditCommands(actions, edit, parts.toolbox);
    edit.addSeparator();
    addSliceCommands(actions, edit, parts.toolbox, *parts.views);
    edit.addSeparator();
    parts.cancel = actions.add(
        edit, {"cancel", tr("Cancel"), {"Ctrl+."}, {}, tr("Stop the work that is in progress"), false},
        [this] { bench_.tasks().cancelAll(); });
    actions.add(
        edit, {.id = "settings", .text = tr("Device and &Memory…"), .keys = {"Ctrl+,"}, .needsStudy = false},
        [this] {
            chooseCompute(*this, compute_, [this](const ComputeChoice& choice) {
                bench_.setComputeSettings(choice.settings());
                preferences_.compute = compute_ = choice;
                Q_EMIT preferencesChanged();
            });
        });

    QMenu& tools = *menuBar()->addMenu(tr("&Tools"));
    parts.tools = addToolCommands(actions, tools, parts.toolbox);
    QMenu& label = *menuBar()->addMenu(tr("&Label"));
    parts.labels = addLabelCommands(actions, label, parts.toolbox, *parts.views, *parts.exports);
    label.addSeparator();
    label.addMenu(tr("&Finishing"))->addActions(parts.docks.finishing().toolActions());
    QMenu& objects = *menuBar()->addMenu(tr("&Objects"));
    parts.objects = addObjectCommands(actions, objects, parts.toolbox);
    objects.insertActions(parts.objects.next, parts.tools.back());
    parts.addImage = addImageCommands(actions, *menuBar()->addMenu(tr("&Images")));
    parts.time = addTimeCommands(actions, *menuBar()->addMenu(tr("Ti&me")));
    QMenu& cases = *menuBar()->addMenu(tr("&Cases"));
    cases.addActions(parts.docks.workList().listActions());
    QAction* files = actions.add(cases,
                                 {.id = "folderFiles",
                                  .text = tr("The Folder's F&iles…"),
                                  .tip = tr("See and correct what each file is taken for"),
                                  .needsStudy = false},
                                 [this] { showFolderFiles(); });
    QAction* readers = actions.add(cases,
                                   {.id = "readers",
                                    .text = tr("&Readers…"),
                                    .tip = tr("Label the cases under your own name, apart from others"),
                                    .needsStudy = false},
                                   [&parts] { parts.studies->changeReader(); });
    for (QAction* action : {files, readers}) {
        action->setEnabled(false);
        connect(&bench_, &Workbench::listChanged, action,
                [this, action] { action->setEnabled(bench_.cases().walker().list() != nullptr); });
    }
    cases.addSeparator();
    addLearningCommands(actions, cases, preferences_.ownModel, [this] { Q_EMIT preferencesChanged(); });

    parts.docks.addReviewCommands(*menuBar()->addMenu(tr("&Review")));
    QMenu& view = *menuBar()->addMenu(tr("&View"));
    parts.view = addViewCommands(actions, view, *parts.views);
    for (QAction* action : parts.tools[5]) tools.removeAction(action);
    parts.view.planes->addActions(parts.tools[5]);
    addPlaneCommands(actions, *parts.view.planes, parts.toolbox);
    view.addSeparator();
    view.addActions(parts.docks.toggles());
    actions.add(view, {"resetLayout", tr("Reset the Panels")}, [&parts] {
        parts.docks.reset();
        parts.docks.workListDock().setVisible(!parts.list.expired());
    });
    actions.add(view,
                {.id = "dismissNotices",
                 .text = tr("Dismiss the Messages"),
                 .keys = {"Shift+Esc"},
                 .needsStudy = false},
                [&parts] { parts.notices->dismissAll(); });
}

void MainWindow::addHelpMenu() {
    QMenu& help = *menuBar()->addMenu(tr("&Help"));
    parts_->actions.add(
        help, {.id = "shortcuts", .text = tr("&Shortcuts"), .keys = {"F1", "?"}, .needsStudy = false},
        [this] { showShortcutSheet(*this, *menuBar()); });
    parts_->actions.add(help, {.id = "about", .text = tr("&About Limn"), .needsStudy = false},
                        [this] { showAbout(*this, diagnostics(bench_)); });
}

void MainWindow::fillToolBar() {
    Parts& parts = *parts_;
    QToolBar& bar = *(parts.toolBar = addToolBar(tr("Tools")));
    bar.setObjectName("toolBar");
    bar.setAccessibleName(tr("Tools"));
    bar.setMovable(false);
    bar.setIconSize({20, 20});
    bar.toggleViewAction()->setVisible(false);
    const auto addGroup = [&bar](const QList<QAction*>& group, qsizetype withText) {
        bar.addActions(group);
        for (QAction* action : group.first(withText)) {
            static_cast<QToolButton*>(bar.widgetForAction(action))
                ->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        }
        return bar.addSeparator();
    };
    addGroup({parts.studies->waysToStart().front(), parts.edit.undo, parts.edit.redo}, 0);
    addGroup(parts.tools[0], 1);
    addGroup(parts.tools[1], 2);
    addGroup(parts.tools[2], 0);
    addGroup(parts.tools[3] + parts.tools[5].first(1), 0);
    addGroup({parts.view.overlay, parts.view.uncertainty}, 0);
    addGroup({parts.edit.accept, parts.exports->labelsAction()}, 2)->setVisible(false);
    bar.widgetForAction(parts.edit.accept)->setProperty("primary", true);
    auto* gap = new QWidget;
    gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    bar.addWidget(gap);
    bar.addAction(parts.docks.workListDock().toggleViewAction());
    addGroup(parts.docks.toggles().sliced(2), 0)->setVisible(false);
}

void MainWindow::fillSidePanel() {
    Parts& parts = *parts_;
    auto* panel = new SidePanel;
    panel->addList(makeLabelPanel(bench_, parts.toolbox, parts.labels),
                   {parts.labels.add, parts.objects.start, parts.labels.jump, parts.labels.remove},
                   makeLabelForm(bench_, parts.toolbox));
    const ObjectActions& commands = parts.objects;
    QWidget* objects = panel->addSection(
        tr("Objects"), makeObjectForm(parts.tools.back() + QList{commands.previous, commands.next,
                                                                 parts.labels.alone, commands.remove},
                                      {commands.learn}));
    QWidget* brush = panel->addSection(tr("Tool"), makeBrushForm(bench_, parts.toolbox));
    QWidget* threshold = panel->addSection(tr("Threshold"), makeThresholdForm(bench_, parts.toolbox));
    connect(&parts.toolbox, &Toolbox::changed, panel, [=, this, &toolbox = parts.toolbox] {
        const Tool tool = toolbox.options().tool;
        objects->setVisible(bench_.session() && toolbox.choseObjects() && tool != Tool::Threshold);
        brush->setVisible(isBrush(tool) || paints(tool) || erases(tool));
        threshold->setVisible(tool == Tool::Threshold);
    });
    for (QWidget* section : {objects, threshold}) section->hide();
    panel->addSection(tr("Display"), makeDisplayForm(bench_, parts.view.windows, parts.addImage));
    panel->addSection(tr("Refinement"), makeRefinementForm(bench_), SidePanel::Start::Folded);
    parts.docks.setSidePanel(panel);
}

void MainWindow::wireWorkList() {
    connect(&bench_, &Workbench::listChanged, this, [this] {
        const std::shared_ptr<WorkList>& list = bench_.cases().walker().list();
        if (std::exchange(parts_->list, list).lock() == list) return;
        showSession();
        parts_->docks.showWorkList();
        if (list && list->layout().needsLook()) showFolderFiles();
    });
}

void MainWindow::showFolderFiles() {
    const std::shared_ptr<WorkList> list = bench_.cases().walker().list();
    showLayout(*this, list->layout(), [this, list](const ListedFiles& chosen) {
        if (bench_.cases().walker().list() == list) bench_.cases().correctList(chosen);
    });
}

void MainWindow::showSession() {
    Parts& parts = *parts_;
    const Session* session = bench_.session();
    const std::string reader = session ? session->origin().ticket.reader : std::string();
    setWindowTitle(session
                       ? QString::fromStdString(session->study().name + (reader.empty() ? "" : ", " + reader))
                                 .replace("[*]", "[*][*]") +
                             "[*] – Limn"
                       : "Limn[*]");
    setWindowModified(session && bench_.document().hasUnsavedWork());
    parts.pages->setCurrentWidget(session ? static_cast<QWidget*>(parts.views) : parts.start);
    showHelp();
    const bool hasWorkList = !parts.list.expired();
    parts.docks.setPutAway(!session && !hasWorkList);
    parts.docks.setSideEnabled(session != nullptr);
    if (!hasWorkList) parts.docks.workListDock().hide();
    parts.docks.workListDock().toggleViewAction()->setVisible(hasWorkList);
    parts.toolBar->setVisible(session != nullptr);
    if (session) parts.views->activeSlice().setFocus();

    QList<QKeySequence> exportKeys{QKeySequence("Ctrl+E")};
    if (!bench_.cases().walker().openIndex()) exportKeys << QKeySequence("Ctrl+S");
    parts.exports->labelsAction()->setShortcuts(exportKeys);
}

void MainWindow::showHelp() {
    const QAction* tool = parts_->tools[0][0]->actionGroup()->checkedAction();
    parts_->notices->setHelp(
        bench_.session() && tool ? tool->toolTip().replace("  ", " ").replace('\n', ": ") + '.' : QString());
}

void MainWindow::showRecent() {
    QMenu& menu = *parts_->recent;
    menu.clear();
    for (const QString& path : preferences_.recent) {
        QAction* action = menu.addAction(asCaption(path), this, [this, path] { open({toPath(path)}); });
        action->setToolTip(path);
    }
    menu.setEnabled(!menu.isEmpty());
    parts_->start->showRecent(menu.actions());
}

bool MainWindow::event(QEvent* event) {
    // In a field or the work list, Enter is not Accept.
    if (event->type() == QEvent::ShortcutOverride) {
        const auto* key = static_cast<QKeyEvent*>(event);
        const QWidget* focused = focusWidget();
        const bool enter = (key->key() == Qt::Key_Return || key->key() == Qt::Key_Enter) &&
                           !key->modifiers().testFlag(Qt::ControlModifier);
        if (enter && focused &&
            (focused->inherits("QLineEdit") || focused->inherits("QAbstractSpinBox") ||
             focused->inherits("QListWidget") || parts_->docks.workList().isAncestorOf(focused))) {
            event->accept();
            return true;
        }
    }
    return QMainWindow::event(event);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (mayClose_) {
        preferences_.windowGeometry = saveGeometry();
        preferences_.dockLayout = parts_->docks.layout();
        preferences_.fillOpacity = bench_.scene().appearance().fillOpacity;
        preferences_.outlineWidth = bench_.scene().appearance().outlineWidth;
        return;
    }
    event->ignore();
    bench_.cases().leave([this] {
        mayClose_ = true;
        QMetaObject::invokeMethod(this, &QWidget::close, Qt::QueuedConnection);
    });
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!droppedPath(*event).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    const QFileInfo dropped(droppedPath(*event));
    const std::filesystem::path path = toPath(dropped.filePath());
    event->acceptProposedAction();
    OpenRequest request{path};
    for (const QUrl& url : event->mimeData()->urls().sliced(1))
        request.with.push_back(toPath(url.toLocalFile()));
    if (!bench_.session()) return open(request);

    const auto addAll = [this, request](Session&) {
        addImage(parts_->actions, request.path);
        for (const std::filesystem::path& more : request.with) addImage(parts_->actions, more);
    };
    std::vector<Notice::Choice> choices{{tr("Another Study"), [this, request] { open(request); }},
                                        {tr("An Image of This Case"), bench_.forSession(addAll)}};
    if (const ImportCommands& imports = *parts_->imports;
        !dropped.isDir() && request.with.empty() && !bench_.cases().isBlind()) {
        choices.push_back({tr("Labels or a Prediction"),
                           bench_.forSession([&imports, path](Session&) { imports.openPrediction(path); })});
        choices.push_back({tr("Scribbles"),
                           bench_.forSession([&imports, path](Session&) { imports.openScribbles(path); })});
    }
    ask(*this, tr("What does %1 hold?").arg(dropped.fileName()), {}, choices);
}

}  // namespace limn
