#include "widgets/review/agreement_view.h"

#include <QBoxLayout>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLabel>
#include <QPushButton>

#include <QTabWidget>
#include "core/cases/agreement_summary.h"
#include "core/cases/folder_comparison.h"
#include "core/io/export.h"
#include "core/io/text.h"
#include "widgets/commands/menu_text.h"
#include "widgets/common/figure_table.h"
#include "widgets/common/text.h"
#include "widgets/dialogs/file_dialogs.h"
#include "widgets/dialogs/question.h"

namespace limn {
namespace {

using Path = std::filesystem::path;

std::string titleOf(const std::vector<std::string>& readers) {
    return readers.empty() ? "" : joined(readers, " and ") + ": ";
}

FigureTable* summaryTableOf(const std::vector<Comparison>& cases) {
    auto* table = new FigureTable(tr("Summary of the agreement"));
    const LengthUnit unit = cases.at(0).unit;
    const std::vector<LabelSummary> labels = summariseAgreement(cases);
    table->display({tr("Label"), tr("Cases"), tr("Dice"), tr("SD"), tr("Worst"), tr("Worst case"),
                    tr("Surface"), tr("HD95 %1").arg(QString::fromUtf8(unit.symbol)), tr("Worst")},
                   static_cast<int>(labels.size()), [labels, unit](int row, int column) {
                       const LabelSummary& label = labels[row];
                       return QVariantList{QString::fromStdString(titleOf(label.readers) + label.name),
                                           label.cases,
                                           label.dice.mean,
                                           label.dice.deviation,
                                           label.dice.worst,
                                           QString::fromStdString(label.dice.worstCase),
                                           label.surfaceDice.mean,
                                           label.hd95.mean / unit.millimetres,
                                           label.hd95.worst / unit.millimetres}[column];
                   });
    return table;
}

void showCases(const Actions& actions, const Path& labels, const QString& title,
               const std::vector<Comparison>& cases) {
    auto* dialog = new QDialog(&actions.window);
    dialog->setWindowTitle(tr("Agreement"));
    auto* heading = new QLabel(title);
    heading->setTextFormat(Qt::PlainText);
    heading->setWordWrap(true);
    auto* table = new FigureTable(tr("Agreement of the folders"));
    displayAgreement(*table, cases, cases.at(0).unit);
    auto* pages = new QTabWidget;
    pages->addTab(summaryTableOf(cases), tr("Each Label"));
    pages->addTab(table, tr("Each Case"));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(buttons->addButton(tr("Export…"), QDialogButtonBox::ActionRole), &QPushButton::clicked,
                     dialog, [=, &actions] {
                         dialog->accept();
                         exportAgreement(actions, labels.string() + "_comparison", cases);
                     });
    auto* column = new QVBoxLayout(dialog);
    for (QWidget* part : std::initializer_list<QWidget*>{heading, pages, buttons}) column->addWidget(part);
    dialog->resize(820, 460);
    showDialog(dialog);
}

/// Runs a comparison of many cases, and shows it. `what` names its sides.
void compareMany(const Actions& actions, const Path& labels, const QString& what,
                 const std::function<FolderComparison(Warnings&, const Progress&)>& compare) {
    actions.bench.tasks().run(
        tr("Comparing the cases"),
        [compare](const Progress& progress) {
            Warnings warnings;
            FolderComparison all = compare(warnings, progress);
            warnings.insert(warnings.end(), all.passedOver.begin(), all.passedOver.end());
            return std::pair(std::move(all.cases), warnings);
        },
        [=, &actions](const std::pair<std::vector<Comparison>, Warnings>& outcome) {
            const QString warnings = QString::fromStdString(joined(outcome.second, "\n"));
            if (!warnings.isEmpty()) actions.bench.tell({Notice::Kind::Warning, warnings});
            showCases(actions, labels,
                      tr("%1, with surface Dice within %2.")
                              .arg(what, QString::fromStdString(formatLength(outcome.first[0].tolerance,
                                                                             outcome.first[0].unit))) +
                          (warnings.isEmpty() ? QString() : ' ' + tr("There are warnings under the views.")),
                      outcome.first);
        });
}

}  // namespace

void displayAgreement(FigureTable& table, const std::vector<Comparison>& cases, const LengthUnit& unit) {
    const auto held = std::make_shared<const std::vector<Comparison>>(cases);
    std::vector<std::pair<const Comparison*, const Agreement*>> rows;
    for (const Comparison& one : *held) {
        for (const Agreement& label : one.labels) rows.emplace_back(&one, &label);
    }
    const QString symbol = QString::fromUtf8(unit.symbol), volume = symbol == "mm" ? tr("mL") : symbol + "³";
    const double toUnit = symbol == "mm" ? 1 : 1000 / std::pow(unit.millimetres, 3);
    table.display({tr("Label"), tr("Dice"), tr("Surface"), tr("HD95 %1").arg(symbol), volume, tr("Second")},
                  static_cast<int>(rows.size()), [held, rows, toUnit, unit](int row, int column) -> QVariant {
                      const auto& [one, label] = rows[row];
                      if (column == 0)
                          return QString::fromStdString(titleOf(one->readers) +
                                                        (one->name.empty() ? "" : one->name + ": ") +
                                                        one->names.describe(label->id).name);
                      const double voxel = one->voxelVolume * toUnit;
                      return std::array{label->dice, label->surfaceDice,
                                        label->hd95.value_or(NAN) / unit.millimetres,
                                        static_cast<double>(label->voxels) * voxel,
                                        static_cast<double>(label->referenceVoxels) * voxel}[column - 1];
                  });
}

void exportAgreement(const Actions& actions, const Path& suggestion, const std::vector<Comparison>& cases) {
    static constexpr FileKind kCsv[] = {{"Table", ".csv"}};
    actions.chooseOutput(
        tr("Export the Comparison"), suggestion, kCsv, Output::Other,
        [&bench = actions.bench, cases](const Path& file) {
            bench.tasks().run(
                tr("Writing %1").arg(toText(file.filename())),
                [file, cases](const Progress&) { writeTable(file, formatComparisons(cases)); },
                [&bench, file] { bench.tell({Notice::Kind::Info, tr("Exported %1").arg(toText(file))}); });
        });
}

void compareTwoFolders(const Actions& actions, std::optional<double> tolerance) {
    actions.bench.cases().requireSight();
    const auto compare = [&actions, tolerance](const Path& labels, const Path& reference) {
        compareMany(actions, labels, tr("%1 against %2").arg(toText(labels), toText(reference)),
                    [=](Warnings& warnings, const Progress& progress) {
                        return compareFolders(labels, reference, {tolerance}, warnings, progress);
                    });
    };
    chooseFolder(actions.window, tr("The Folder of Labels"), actions.folder(),
                 [&actions, compare](const Path& labels) {
                     chooseFolder(actions.window, tr("The Second Folder, to Compare With"),
                                  labels.parent_path(),
                                  [=](const Path& reference) { compare(labels, reference); });
                 });
}

void compareAllReaders(const Actions& actions) {
    actions.bench.cases().requireSight();
    const Path list = actions.bench.cases().walker().list()->layout().folder;
    compareMany(actions, list, tr("Each pair of readers, on the cases that both have finished"),
                [list](Warnings& warnings, const Progress& progress) {
                    return compareReaders(list, {}, warnings, progress);
                });
}

}  // namespace limn
