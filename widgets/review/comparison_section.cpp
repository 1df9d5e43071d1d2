#include "widgets/review/comparison_section.h"

#include <QBoxLayout>
#include <QDoubleSpinBox>
#include <QFileInfo>
#include <QLabel>
#include <QPushButton>

#include <QHideEvent>
#include "widgets/common/action_button.h"
#include "widgets/common/figure_table.h"
#include "widgets/common/text.h"
#include "widgets/dialogs/file_dialogs.h"
#include "widgets/review/agreement_view.h"

namespace limn {
namespace {

constexpr int kDelayMilliseconds = 200;

/// The readers' names are empty for the case's own labels, and for a file, whose name may be a patient's.
std::array<QString, 3> meaningsOf(const QString& first, const QString& second) {
    return {first.isEmpty() ? QObject::tr("Only these labels") : QObject::tr("Only %1").arg(first),
            second.isEmpty() ? QObject::tr("Only the second set") : QObject::tr("Only %1").arg(second),
            QObject::tr("Different labels")};
}

QString legendOf(const std::array<QString, 3>& names, const QFontMetrics& font) {
    constexpr int kWidest = 150;
    QStringList parts;
    for (const Rgba& colour : kDifferenceColours)
        parts << QString("<span style='color:%1'>■</span>&nbsp;%2")
                     .arg(QColor(colour.red, colour.green, colour.blue).name(),
                          font.elidedText(names[parts.size()], Qt::ElideRight, kWidest).toHtmlEscaped());
    return parts.join("<br>");
}

}  // namespace

ComparisonSection::ComparisonSection(const Actions& actions, QWidget* parent)
    : QWidget(parent),
      actions_(actions),
      bench_(actions.bench),
      figures_(new FigureTable(tr("Agreement"))),
      readers_(new ReaderChoice(bench_, std::bind_front(&ComparisonSection::openReaders, this))),
      title_(new QLabel),
      difference_(new QLabel),
      legend_(new QLabel),
      tolerance_(new QDoubleSpinBox),
      top_(new QHBoxLayout),
      buttons_(new QHBoxLayout) {
    difference_->setObjectName("difference");
    for (QLabel* label : {title_, difference_}) {
        label->setTextFormat(Qt::PlainText);
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    }
    title_->setProperty("quiet", true);
    tolerance_->setAccessibleName(tr("Tolerance"));
    tolerance_->setToolTip(tr("Surface Dice counts what lies within this distance"));
    tolerance_->setPrefix(tr("Tolerance "));
    tolerance_->setRange(0, 999);
    tolerance_->setDecimals(2);
    tolerance_->setKeyboardTracking(false);
    top_->addWidget(readers_);
    top_->addWidget(title_, 1);
    top_->addStretch();
    top_->addWidget(tolerance_);
    buttons_->addWidget(difference_, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(4);
    column->addLayout(top_);
    auto* middle = new QHBoxLayout;
    middle->addWidget(figures_, 1);
    middle->addWidget(legend_);
    column->addLayout(middle, 1);
    column->addLayout(buttons_);

    timer_.setSingleShot(true);
    connect(&timer_, &QTimer::timeout, this, &ComparisonSection::compare);
    connect(tolerance_, &QDoubleSpinBox::valueChanged, this, [this](double value) {
        chosenTolerance_ = {value, bench_.scene().unit()};
        compare();
    });
    connect(&bench_, &Workbench::documentChanged, this, [this](const Change& change) {
        // What the user draws must be seen.
        if (first_ && !change.frame && (!change.shown.empty() || !change.scribbles.empty()))
            return readers_->showOwn();
        if (!second_ || (change.shown.empty() && !change.labelSet && !change.frame)) return;
        for (std::optional<SecondOpinion>* side : {&first_, &second_}) {
            if (change.frame && *side) (*side)->showTimePoint(bench_.document().frame());
        }
        job_.cancel();
        standing_.reset();
        timer_.start(kDelayMilliseconds);
        display();
    });
}

void ComparisonSection::addCommands(QMenu& menu, std::function<void()> opened) {
    opened_ = std::move(opened);
    QAction* choose = actions_.add(
        menu,
        {"openSecond",
         tr("Open a &Second Set of Labels…"),
         {},
         {},
         tr("A colleague's or a model's, to lay over this case's")},
        [this] {
            bench_.cases().requireSight();
            chooseFileToOpen(actions_.window, tr("Open a Second Set of Labels"), actions_.folder(),
                             volumeFilter(),
                             bench_.forSession([this](Session& session, const std::filesystem::path& file) {
                                 readers_->clear();
                                 source_ = SecondSource::of(file, session.origin().ticket);
                                 meanings_ = meaningsOf({}, {});
                                 open(file, toText(file.filename()));
                             }));
        });
    withSecond_ = {actions_.add(menu, {"closeSecond", tr("&Close the Second Set")}, [this] {
        source_.reset();
        readers_->clear();
        closeSecond();
    })};
    menu.addSeparator();
    withDifference_ = {
        actions_.add(menu, {"previousDifference", tr("Previous Difference"), {"Ctrl+Up"}, "case-previous"},
                     [this] { step(-1); }),
        actions_.add(menu, {"nextDifference", tr("Next Difference"), {"Ctrl+Down"}, "case-next"},
                     [this] { step(1); }),
        actions_.add(menu,
                     {"keepOurs",
                      tr("&Keep This Side"),
                      {"Ctrl+K"},
                      {},
                      tr("Leave the case's labels as they are here")},
                     [this] { decide(false); }),
        actions_.add(menu,
                     {"takeTheirs",
                      tr("&Take the Second's"),
                      {"Ctrl+T"},
                      {},
                      tr("Give the case what the second set has here")},
                     [this] { decide(true); })};
    deciding_ = withDifference_.sliced(2);
    menu.addSeparator();
    addReaderCommands(actions_, menu);
    menu.addSeparator();
    withSecond_ << actions_.add(menu, {"exportComparison", tr("&Export the Comparison…")}, [this] {
        if (standing_)
            exportAgreement(actions_,
                            actions_.folderToExportTo() / (bench_.session()->study().name + "_comparison"),
                            {standing_->figures});
    });
    actions_.add(
        menu, {.id = "compareFolders", .text = tr("Compare Two &Folders…"), .needsStudy = false}, [this] {
            compareTwoFolders(actions_, chosenTolerance_ ? std::optional(chosenTolerance_->first *
                                                                         chosenTolerance_->second.millimetres)
                                                         : std::nullopt);
        });

    top_->insertWidget(0, buttonFor(choose, tr("Second Set…")));
    for (QAction* action : withDifference_)
        buttons_->addWidget(buttonFor(action, action->icon().isNull() ? action->iconText() : QString()));
    // After the actions' own connections, which would enable them all.
    connect(&bench_, &Workbench::sessionChanged, this, &ComparisonSection::followCase);
    display();
}

void ComparisonSection::showEvent(QShowEvent*) {
    if (!second_) readers_->followCase(false);
}

void ComparisonSection::hideEvent(QHideEvent* event) {
    if (first_ && !event->spontaneous()) readers_->showOwn();
}

void ComparisonSection::openReaders(const std::optional<ReaderLabels>& first,
                                    const std::optional<ReaderLabels>& second) {
    source_.reset();
    closeSecond();
    if (!second) return;
    for (const std::optional<ReaderLabels>& side : {first, second}) {
        if (side && side->file.empty())
            return title_->setText(
                tr("%1 has not finished this case.").arg(QString::fromStdString(side->reader)));
    }
    const QString name = QString::fromStdString(second->reader);
    meanings_ = meaningsOf(first ? QString::fromStdString(first->reader) : QString(), name);
    first ? open(second->file, tr("%1 against %2").arg(QString::fromStdString(first->reader), name),
                 first->file)
          : open(second->file, name);
}

void ComparisonSection::open(const std::filesystem::path& file, const QString& title,
                             const std::filesystem::path& first) {
    struct Read {
        std::optional<SecondOpinion> first, second;
        Warnings warnings;
    };
    reading_ = bench_.tasks().start(
        tr("Reading %1").arg(toText(file.filename())),
        [file, first, study = bench_.session()->study(),
         names = bench_.document().labelSet()](const Progress& progress) {
            Read read;
            Warnings more;
            if (!first.empty()) read.first = SecondOpinion::read(first, study, names, more, {progress.stop});
            read.second = SecondOpinion::read(
                file, study, read.first ? read.first->namesBeside(names) : names, read.warnings, progress);
            read.warnings.insert(read.warnings.end(), more.begin(), more.end());
            return read;
        },
        bench_.forSession([this, title](Session& session, const Read& read) {
            std::tie(first_, second_) = std::tie(read.first, read.second);
            if (first_) first_->showTimePoint(session.document().frame());
            second_->showTimePoint(session.document().frame());
            bench_.warn(read.warnings);
            title_->setText(title);
            legend_->setText(legendOf(meanings_, fontMetrics()));
            fitTolerance(session.study());
            place_ = 0;
            goesThere_ = true;
            compare();
            opened_();
        }));
}

void ComparisonSection::fitTolerance(const Study& study) {
    const LengthUnit unit = bench_.scene().unit();
    if (chosenTolerance_ && chosenTolerance_->second.symbol != unit.symbol) chosenTolerance_.reset();
    const QSignalBlocker quietly(tolerance_);
    tolerance_->setSuffix(' ' + QString::fromUtf8(unit.symbol));
    tolerance_->setValue(chosenTolerance_
                             ? chosenTolerance_->first
                             : usualTolerance(study.geometry(), study.spacingKnown) / unit.millimetres);
}

void ComparisonSection::followCase(const Session* session) {
    closeSecond();
    if (bench_.cases().isBlind()) source_.reset();
    if (session == nullptr || !isVisible()) return;
    readers_->followCase(true);
    if (!source_) return;
    const std::optional<std::filesystem::path> file = source_->fileFor(session->origin().ticket);
    if (!file) return;
    if (QFileInfo::exists(toText(*file))) return open(*file, toText(file->filename()));
    title_->setText(tr("There is no %1").arg(toText(*file)));
}

void ComparisonSection::closeSecond() {
    reading_.cancel();
    job_.cancel();
    first_.reset();
    second_.reset();
    standing_.reset();
    bench_.scene().setSecondSet({});
    figures_->display({}, 0, {});
    display();
}

void ComparisonSection::compare() {
    timer_.stop();
    if (!second_) return;
    const Document& document = bench_.document();
    if (document.inGesture()) return timer_.start(kDelayMilliseconds);
    standing_.reset();
    display();
    job_ = bench_.tasks().start(
        tr("Comparing the labels"),
        [first = first_, second = *second_, own = document.shown(), known = document.labelSet(),
         grid = document.geometry(),
         tolerance = tolerance_->value() * bench_.scene().unit().millimetres](const Progress& progress) {
            const LabelSet names = first ? first->namesBeside(known) : known;
            const LabelLayers ours = first ? first->labelsIn(names) : own;
            return std::pair(second.against(ours, names, grid, tolerance, progress),
                             first ? std::optional(ours) : std::nullopt);
        },
        [this](std::pair<SecondOpinion::Standing, std::optional<LabelLayers>> outcome) {
            standing_ = std::move(outcome.first);
            bench_.scene().setSecondSet(SecondSet{standing_->theirs, standing_->open.map,
                                                  std::move(outcome.second), title_->text(), meanings_});
            displayAgreement(*figures_, {standing_->figures}, bench_.scene().unit());
            if (place_ >= standing_->open.list.size()) place_ = 0;
            std::exchange(goesThere_, false) ? step(0) : display();
        });
}

void ComparisonSection::display() {
    const bool any = standing_ && !standing_->open.list.empty();
    for (QAction* action : withSecond_) action->setEnabled(second_.has_value());
    for (QAction* action : withDifference_)
        action->setEnabled(any && !(first_ && deciding_.contains(action)));
    for (QWidget* part : std::initializer_list<QWidget*>{legend_, tolerance_})
        part->setVisible(second_.has_value());
    title_->setVisible(!second_ || !readers_->isChosen());
    if (!second_) title_->setText(tr("Lay a colleague's or a model's labels over these."));
    if (any) {
        difference_->setText(tr("%1 of %2: %3")
                                 .arg(place_ + 1)
                                 .arg(standing_->open.list.size())
                                 .arg(describe(standing_->open.list[place_])));
    } else if (standing_) {
        difference_->setText(standing_->figures.labels.empty() ? tr("Neither set has a label.")
                                                               : tr("No difference is left."));
    } else {
        difference_->clear();
    }
}

QString ComparisonSection::describe(const Difference& difference) const {
    const Study& study = bench_.session()->study();
    const auto nameOf = [&](Label id) {
        return QString::fromStdString(standing_->figures.names.describe(id).name);
    };
    const QString volume =
        QString::fromStdString(formatVolume(difference.voxels.voxels, study.geometry(), study.spacingKnown));
    if (difference.theirs() == kNoLabel)
        return (first_ ? tr("%1 of %2, only in the first") : tr("%1 of %2, only here"))
            .arg(volume, nameOf(difference.ours()));
    if (difference.ours() == kNoLabel)
        return tr("%1 of %2, only in the second").arg(volume, nameOf(difference.theirs()));
    return tr("%1 of %2 here is %3 in the second")
        .arg(volume, nameOf(difference.ours()), nameOf(difference.theirs()));
}

void ComparisonSection::step(int by) {
    const std::vector<Difference>& list = standing_->open.list;
    if (!list.empty()) {
        place_ = (place_ + list.size() + by) % list.size();
        bench_.scene().setCrosshair(list[place_].voxels.inside());
    }
    display();
}

void ComparisonSection::decide(bool theirs) {
    bench_.whenSettled([this, theirs](const SettledWork&) {
        if (!standing_ || standing_->open.list.empty()) return;
        const Difference difference = standing_->open.list[place_];
        theirs ? second_->takeTheirs(difference, bench_.document()) : second_->keepOurs(difference);
        goesThere_ = true;
        compare();
    });
}

}  // namespace limn
