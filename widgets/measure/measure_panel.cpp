#include "widgets/measure/measure_panel.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScopedValueRollback>

#include "core/io/export.h"
#include "core/io/text.h"
#include "widgets/common/action_button.h"
#include "widgets/common/figure_table.h"
#include "widgets/common/text.h"
#include "widgets/measure/time_plot.h"

namespace limn {
namespace {

constexpr int kDelayMilliseconds = 200;
constexpr FileKind kCsv[] = {{"Table", ".csv"}};
enum Column : std::uint8_t { Name, Voxels, Volume, Diameter, Centre, FirstValue };

enum class Figure : std::uint8_t { Mean, Greatest, Peak, Glycolysis, D95, Covered };

QString nameOf(const MeasurementTable& table, const Measurement& row) {
    const QString name = QString::fromStdString(table.names.describe(row.id).name);
    return row.part > 0 ? name + " #" + QString::number(row.part) : name;
}

}  // namespace

MeasurePanel::MeasurePanel(const Actions& actions, QWidget* parent)
    : QWidget(parent),
      actions_(actions),
      bench_(actions.bench),
      view_(new FigureTable(tr("Measurements"))),
      eachPart_(new QCheckBox(tr("A row for each connected part"))),
      summary_(new QLabel),
      controls_(new QHBoxLayout),
      plot_(new TimePlot(bench_)) {
    auto* search = new QLineEdit;
    search->setAccessibleName(tr("Search the table"));
    search->setPlaceholderText(tr("Search"));
    search->setClearButtonEnabled(true);
    search->setMaximumWidth(150);
    eachPart_->setToolTip(tr("Counts and measures a label's separate lesions"));
    eachPart_->setFocusPolicy(Qt::TabFocus);
    summary_->setObjectName("measured");
    summary_->setProperty("quiet", true);
    summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    view_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    controls_->addWidget(search);
    controls_->addWidget(eachPart_);
    controls_->addSpacing(12);
    controls_->addWidget(summary_, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(8, 4, 8, 4);
    column->setSpacing(4);
    column->addLayout(controls_);
    auto* both = new QHBoxLayout;
    both->addWidget(view_, 1);
    both->addWidget(plot_, 1);
    column->addLayout(both, 1);

    timer_.setSingleShot(true);
    connect(&timer_, &QTimer::timeout, this, &MeasurePanel::measure);
    connect(eachPart_, &QCheckBox::clicked, this, &MeasurePanel::measure);
    connect(search, &QLineEdit::textChanged, this, [this](const QString& text) {
        const QScopedValueRollback quietly(following_, true);
        view_->search(text);
    });
    connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &MeasurePanel::goToSelection);
    connect(view_, &QTreeView::clicked, this, &MeasurePanel::goToSelection);
    connect(&bench_.scene(), &Scene::selectionChanged, this, &MeasurePanel::followPicking);
    connect(&background_, &TaskRunner::failed, summary_, &QLabel::setText);
    connect(&bench_, &Workbench::sessionChanged, this, [this] {
        job_.cancel();
        rows_.clear();
        view_->display({}, 0, {});
        plot_->display(tables_ = nullptr);
        summary_->clear();
        measureSoon();
    });
    connect(&bench_, &Workbench::documentChanged, this, [this](const Change& change) {
        const bool edited = !change.shown.empty() || change.labelSet || change.images;
        if ((edited && !change.frame) || change.closedFrames ||
            (change.editFinished && bench_.document().frameCount() > 1))
            measureSoon();
    });
}

void MeasurePanel::addCommands(QMenu& menu) {
    QAction* one =
        actions_.add(menu, {"exportMeasurements", tr("Export Measurements…")}, [this] { exportCase(); });
    QAction* all = actions_.add(menu, {"exportListMeasurements", tr("Export All Cases' Measurements…")},
                                [this] { exportList(); });
    for (const auto& [action, text] :
         {std::pair(one, tr("Export…")), std::pair(all, tr("Export All Cases…"))}) {
        QPushButton* button = buttonFor(action, text);
        connect(action, &QAction::enabledChanged, button, &QWidget::setVisible);
        controls_->addWidget(button);
    }
    connect(&bench_, &Workbench::sessionChanged, all,
            [this, all] { all->setEnabled(bench_.cases().walker().openIndex().has_value()); });
}

void MeasurePanel::showEvent(QShowEvent*) {
    measure();
}

EachPart MeasurePanel::eachPart() const {
    return EachPart{eachPart_->isChecked()};
}

void MeasurePanel::measureSoon() {
    if (isVisible()) timer_.start(kDelayMilliseconds);
}

void MeasurePanel::measure() {
    if (!bench_.session()) return;
    if (bench_.document().inGesture()) return measureSoon();
    job_ = background_.start(
        {},
        [images = bench_.session()->images(),
         frames = labelsInTime(bench_.document().work(), bench_.document().shown()),
         time = bench_.session()->study().time, names = bench_.document().labelSet(),
         parts = eachPart()](const Progress& progress) {
            return std::make_shared<const Tables>(
                MeasurementTable::inTime(images, frames, time, names, parts, progress));
        },
        [this](const std::shared_ptr<const Tables>& tables) { display(tables); });
}

void MeasurePanel::display(const std::shared_ptr<const Tables>& tables) {
    const MeasurementTable* table = &tables->front();
    const Study& study = bench_.session()->study();
    const LengthUnit unit = bench_.scene().unit();
    const QString symbol = QString::fromUtf8(unit.symbol);
    const auto [volumeSymbol, volumeUnit] = volumeUnitOf(unit);
    QStringList headings{tr("Name"), tr("Voxels"), volumeSymbol, tr("Diameter %1").arg(symbol),
                         (study.orientationKnown ? tr("Centre, LPS %1") : tr("Centre %1")).arg(symbol)};
    // Each further column shows one figure of one image.
    std::vector<std::pair<std::size_t, Figure>> figures;
    for (std::size_t number = 0; number < table->images.size(); ++number) {
        const MeasurementTable::Column& image = table->images[number];
        const QString own = table->images.size() > 1 ? QString::fromStdString(image.image) + ' ' : QString(),
                      name = own + (image.suvFactor ? "SUV " : "");
        headings << (name.isEmpty() ? tr("Mean") : name + tr("mean"))
                 << (name.isEmpty() ? tr("Max") : name + tr("max"));
        figures.insert(figures.end(), {{number, Figure::Mean}, {number, Figure::Greatest}});
        if (image.isDose) {
            headings << own + tr("D95") << tr("In its grid %");
            figures.insert(figures.end(), {{number, Figure::D95}, {number, Figure::Covered}});
        }
        if (!image.suvFactor) continue;
        headings << name + tr("peak") << own + tr("TLG g");
        figures.insert(figures.end(), {{number, Figure::Peak}, {number, Figure::Glycolysis}});
    }
    if (table->moment) headings.insert(1, tr("Frame"));
    tables_ = tables;
    rows_.clear();
    for (const MeasurementTable& frame : *tables) {
        for (const Measurement& row : frame.rows) rows_.emplace_back(&frame, &row);
    }
    std::ranges::stable_sort(rows_, {}, [](const Row& row) { return row.second->id; });
    const auto cells = [=, rows = rows_, kept = tables](int number, int column) -> QVariant {
        const MeasurementTable& frame = *rows[number].first;
        const Measurement& row = *rows[number].second;
        if (column == Name) return nameOf(*table, row);
        if (frame.moment && --column == Name) return frame.moment->point + 1;
        if (!frame.hasSizes() && column < FirstValue) return double{NAN};
        if (column == Voxels) return qlonglong{row.voxels};
        if (column == Volume) return static_cast<double>(row.voxels) * table->voxelVolume / volumeUnit;
        if (column == Diameter) return row.diameter / unit.millimetres;
        const auto along = [&](int axis) {
            return QString::number(row.centre[axis] / unit.millimetres, 'f', 1);
        };
        if (column == Centre) return QStringList{along(0), along(1), along(2)}.join(", ");
        const auto [image, figure] = figures[column - FirstValue];
        const ValueSummary values = table->valuesOf(row, image);
        return std::array{values.mean, values.greatest,     values.peak, table->glycolysisOf(row, values),
                          values.d95,  100 * values.covered}[static_cast<int>(figure)];
    };
    plot_->display(tables);
    {
        const QScopedValueRollback quietly(following_, true);
        view_->display(headings, static_cast<int>(rows_.size()), cells,
                       [table, tables, rows = rows_](int row) {
                           const auto [red, green, blue] = table->names.describe(rows[row].second->id).colour;
                           return QColor(red, green, blue);
                       });
    }
    followPicking();

    std::int64_t objects = 0, voxels = 0;
    for (const Measurement& row : table->rows) {
        if (row.part == 0 && !table->names.isObject(row.id)) continue;
        ++objects;
        voxels += row.voxels;
    }
    const std::string total =
        counted(objects, "object") + ", " + formatVolume(voxels, study.geometry(), study.spacingKnown);
    summary_->setText(table->rows.empty() ? tr("Nothing is labelled yet.")
                                          : (objects > 0 && !table->moment
                                                 ? tr("%1 in all").arg(QString::fromStdString(total))
                                                 : QString()));
}

void MeasurePanel::goToSelection() {
    if (following_ || !tables_) return;
    const QScopedValueRollback quietly(following_, true);
    std::vector<Label> ids;
    for (const int row : view_->selectedRows()) ids.push_back(rows_[row].second->id);
    bench_.scene().pick(std::move(ids));
    const int current = view_->rowOf(view_->currentIndex());
    if (current < 0) return;
    const auto [table, row] = rows_[current];
    if (table->moment) bench_.document().openFrame(table->moment->point);
    plot_->chooseLabel(row->id);
    bench_.scene().setCrosshair(row->inside);
}

void MeasurePanel::followPicking() {
    if (following_ || !tables_) return;
    const QScopedValueRollback quietly(following_, true);
    std::vector<int> rows;
    for (const Label id : bench_.scene().selection()) {
        const auto own =
            std::ranges::equal_range(rows_, id, {}, [](const Row& row) { return row.second->id; });
        const auto found = std::ranges::find_if(own, [&](const Row& row) {
            return !row.first->moment || row.first->moment->point == bench_.document().frame();
        });
        if (found != own.end()) rows.push_back(static_cast<int>(found - rows_.begin()));
    }
    view_->selectRows(rows);
}

void MeasurePanel::exportCase() {
    const auto chosen = [this](Session&, const std::filesystem::path& file) {
        bench_.whenSettled([this, file](const SettledWork& settled) {
            write(file,
                  [settled, images = bench_.session()->images(),
                   scaled = bench_.session()->study().spacingKnown, time = bench_.session()->study().time,
                   parts = eachPart()](Warnings& warnings, const Progress& progress) {
                      if (!scaled)
                          warnings.emplace_back("The study's spacing is unknown, so sizes assume 1 mm.");
                      if (settled.coarse()) warnings.emplace_back("The table is of a coarse result.");
                      if (censusOf(settled.inTime()).empty())
                          warnings.emplace_back("Nothing is labelled, so the table has no measurements.");
                      return MeasurementTable::inTime(images, settled.inTime(), time, settled.work.labelSet,
                                                      parts, progress);
                  });
        });
    };
    actions_.chooseOutput(tr("Export Measurements"),
                          actions_.folderToExportTo() / (bench_.session()->study().name + "_measurements"),
                          kCsv, Output::Other, bench_.forSession(chosen));
}

void MeasurePanel::exportList() {
    const CaseTicket ticket = bench_.session()->origin().ticket;
    actions_.chooseOutput(
        tr("Export All Cases' Measurements"), ticket.folder.string() + "_measurements", kCsv, Output::Other,
        [this, ticket](const std::filesystem::path& file) {
            bench_.cases().walker().saveThen([this, ticket, file] {
                write(file, [ticket, parts = eachPart()](Warnings& warnings, const Progress& progress) {
                    ListReader list(FolderLayout::readAs(ticket.folder, ticket.reader, {progress.stop}),
                                    {progress.stop});
                    std::vector<MeasurementTable> tables =
                        measureList(list, parts, OnlyDone::Yes, warnings, progress);
                    warnings.insert(warnings.end(), list.passedOver().begin(), list.passedOver().end());
                    return tables;
                });
            });
        });
}

void MeasurePanel::write(
    const std::filesystem::path& file,
    const std::function<std::vector<MeasurementTable>(Warnings&, const Progress&)>& measure) {
    bench_.tasks().run(
        tr("Writing %1").arg(toText(file.filename())),
        [file, measure](const Progress& progress) {
            Warnings warnings;
            writeTable(file, formatMeasurements(measure(warnings, progress)));
            return warnings;
        },
        [&bench = bench_, file](const Warnings& warnings) {
            bench.tell({Notice::Kind::Info, tr("Exported %1").arg(toText(file))});
            bench.warn(warnings);
        });
}

}  // namespace limn
