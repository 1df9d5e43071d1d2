#include "widgets/dialogs/form_dialogs.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>
#include <QSpinBox>

#include "core/display/units.h"
#include "core/display/view_plane.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/dialogs/file_dialogs.h"
#include "widgets/dialogs/form_dialog.h"

namespace limn {
namespace {

QIcon iconOf(const Thumbnail& thumbnail) {
    if (thumbnail.pixels.empty()) return icon("sample");
    const QImage image(thumbnail.pixels.data(), thumbnail.width, thumbnail.height, thumbnail.width,
                       QImage::Format_Grayscale8);
    const int edge = std::max(image.width(), image.height());
    const QImage square = image.copy((image.width() - edge) / 2, (image.height() - edge) / 2, edge, edge);
    return QPixmap::fromImage(
        square.scaled(Thumbnail::kEdge, Thumbnail::kEdge, Qt::KeepAspectRatio, Qt::SmoothTransformation));
}

QString sizeText(const Size3& size) {
    return QString("%1 × %2 × %3").arg(size.x).arg(size.y).arg(size.z);
}

QLineEdit* addFolderField(FormDialog& dialog, const QString& name, const std::filesystem::path& folder) {
    auto* field = dialog.addField(name, new QLineEdit(toText(folder)));
    QAction* browse = field->addAction(icon("open"), QLineEdit::TrailingPosition);
    browse->setText(QDialog::tr("Browse"));
    QObject::connect(browse, &QAction::triggered, field, [&dialog, field, name] {
        chooseFolder(dialog, name, toPath(field->text()),
                     [field](const auto& path) { field->setText(toText(path)); });
    });
    return field;
}

}  // namespace

void chooseSeries(QWidget& window, const std::vector<SeriesSummary>& series,
                  const std::function<void(int)>& chosen) {
    auto* dialog = new FormDialog(window, QDialog::tr("Choose a Series"));
    auto* list = new QListWidget;
    list->setAccessibleName(QDialog::tr("Series"));
    list->setIconSize({80, 80});
    list->setSpacing(2);
    list->setMinimumHeight(360);
    for (const SeriesSummary& one : series) {
        QString text = QString("%1  %2\n%3  %4")
                           .arg(one.number)
                           .arg(QString::fromStdString(one.description), QString::fromStdString(one.modality),
                                sizeText(one.size));
        if (one.frameCount > 1) text += QDialog::tr(", %1 frames").arg(one.frameCount);
        list->addItem(new QListWidgetItem(iconOf(one.thumbnail), text));
    }
    const auto largest =
        std::ranges::max_element(series, {}, [](const auto& one) { return one.size.count(); });
    list->setCurrentRow(static_cast<int>(largest - series.begin()));
    dialog->rows->addRow(list);
    QObject::connect(list, &QListWidget::itemDoubleClicked, dialog, &QDialog::accept);
    dialog->offer(QDialog::tr("Open"), [=] { chosen(series.at(list->currentRow()).number); });
}

void showStudyDetails(QWidget& window, const Study& study,
                      const std::function<void(const Spacing&)>& chosen) {
    auto* dialog = new FormDialog(window, QDialog::tr("Study Details"));
    const Geometry& geometry = study.geometry();
    QStringList directions;
    for (const WorldVector& step : geometry.steps())
        directions << QString::fromStdString(directionLetters(step));
    dialog->rows->addRow(
        QDialog::tr("Study"),
        paragraph(study.path.empty() ? QString::fromStdString(study.name) : toText(study.path)));
    if (!study.modality.empty())
        dialog->rows->addRow(QDialog::tr("Modality"), paragraph(QString::fromStdString(study.modality)));
    dialog->rows->addRow(QDialog::tr("Voxels"), paragraph(sizeText(geometry.size())));
    dialog->rows->addRow(QDialog::tr("Axes point to"),
                         paragraph(study.orientationKnown ? directions.join(", ") : QDialog::tr("Unknown")));

    auto* unit = new QComboBox;
    unit->setAccessibleName(QDialog::tr("Unit of the spacing"));
    for (const LengthUnit& one : kLengthUnits) unit->addItem(QString::fromUtf8(one.symbol), one.millimetres);
    const LengthUnit usual = unitFor(geometry, true);
    unit->setCurrentText(QString::fromUtf8(usual.symbol));
    auto* row = new QHBoxLayout;
    std::array<QLineEdit*, 3> fields{};
    for (int axis = 0; axis < 3; ++axis) {
        fields[axis] = new QLineEdit(QString::number(geometry.spacing()[axis] / usual.millimetres, 'g', 7));
        fields[axis]->setAccessibleName(QDialog::tr("Spacing along axis %1").arg(axis + 1));
        row->addWidget(fields[axis]);
    }
    row->addWidget(unit);
    dialog->rows->addRow(study.spacingKnown ? QDialog::tr("Spacing") : QDialog::tr("Spacing (unknown)"), row);
    dialog->addNote(
        QDialog::tr("Exports carry the spacing that you set. The study's own file is not changed, and your "
                    "work is kept, but it can no longer be undone."));
    for (const std::string& warning : study.warnings) {
        dialog->rows->addRow(QDialog::tr("Warning"), paragraph(QString::fromStdString(warning)));
    }
    dialog->offer(QDialog::tr("Set Spacing"), [=, known = study.spacingKnown, spacing = geometry.spacing()] {
        Spacing wanted;
        bool differs = !known;
        for (int axis = 0; axis < 3; ++axis) {
            wanted[axis] = fields[axis]->text().replace(',', '.').toDouble() * unit->currentData().toDouble();
            differs = differs || !(std::abs(wanted[axis] / spacing[axis] - 1) < 1e-6);
        }
        if (differs) chosen(wanted);
    });
}

void chooseCompute(QWidget& window, const ComputeChoice& now,
                   const std::function<void(const ComputeChoice&)>& chosen) {
    auto* dialog = new FormDialog(window, QDialog::tr("Device and Memory"));
    auto* device = dialog->addField(QDialog::tr("Refine on"), new QComboBox);
    device->addItem(QDialog::tr("The best device"), "auto");
    device->addItem(QDialog::tr("The CPU"), "cpu");
    device->addItem(QDialog::tr("The GPU, and warn if it cannot be used"), "cuda");
    device->setCurrentIndex(device->findData(now.device));
    auto* card = dialog->addField(QDialog::tr("GPU number"), new QSpinBox);
    card->setRange(-1, 1023);
    card->setSpecialValueText(QDialog::tr("The freest"));
    card->setToolTip(QDialog::tr("As nvidia-smi counts the cards"));
    card->setValue(now.gpu);
    auto* vram = dialog->addField(QDialog::tr("GPU memory budget"), new QLineEdit(now.vramBudget));
    auto* ram = dialog->addField(QDialog::tr("Working memory budget"), new QLineEdit(now.ramBudget));
    dialog->addNote(
        QDialog::tr("A budget is a size, such as 512M or 2G, or a share of the total, such as 25%. With "
                    "little memory Limn works in tiles, or on the CPU, and gives the same labels."));
    dialog->offer(QDialog::tr("Apply"), [=] {
        chosen({device->currentData().toString(), card->value(), vram->text(), ram->text()});
    });
}

void chooseOwnModel(QWidget& window, const QString& now, const std::function<void(const QString&)>& chosen) {
    auto* dialog = new FormDialog(window, QDialog::tr("Propose with Your Own Model"));
    dialog->setMinimumWidth(620);
    auto* command = dialog->addField(QDialog::tr("Command"), new QLineEdit(now));
    command->setPlaceholderText("TotalSegmentator -i {image} -o {labels_folder} --fast");
    dialog->addNote(
        QDialog::tr("It runs for each untouched case of a work list whose switch is on. Leave it empty to "
                    "have Limn learn instead.\n\n"
                    "{image}, {image2} and so on are the case's images as NIfTI, and {image_folder} holds "
                    "them under nnU-Net's names. "
                    "The command writes the file {labels}, or into {labels_folder}.\n\n"
                    "No shell is used. Give whole paths, in double quotes if they have spaces."));
    dialog->offer(QDialog::tr("Apply"), [=] { chosen(command->text().trimmed()); });
}

void chooseReader(QWidget& window, const std::vector<Reader>& readers, const std::optional<std::string>& now,
                  const std::function<void(const Reader&)>& chosen) {
    auto* dialog = new FormDialog(window, QDialog::tr("Who Is Labelling?"));
    auto* list = new QListWidget;
    list->setAccessibleName(QDialog::tr("Readers"));
    list->addItem(QDialog::tr("The list's own labels, also for review and consensus"));
    for (const Reader& reader : readers) list->addItem(QString::fromStdString(reader.name));
    list->addItem(QDialog::tr("A new reader"));
    dialog->rows->addRow(list);
    auto* name = dialog->addField(QDialog::tr("Reader's name"), new QLineEdit);
    auto* blind = new QCheckBox(QDialog::tr("Blind to the others' labels, and to proposals"));
    dialog->rows->addRow(blind);
    dialog->addNote(
        QDialog::tr("Each reader has their own labels for every case, and all share the labels' names."));
    const auto isNew = [list] { return list->currentRow() == list->count() - 1; };
    QObject::connect(list, &QListWidget::currentRowChanged, dialog, [=](int row) {
        dialog->forgetProblem();
        dialog->rows->setRowVisible(name, isNew());
        dialog->rows->setRowVisible(blind, row > 0);
        blind->setChecked(row > 0 && (isNew() || readers[row - 1].blind));
    });
    for (QWidget* field : std::initializer_list<QWidget*>{name, blind})
        dialog->rows->setRowVisible(field, false);
    if (now) {
        const auto known = std::ranges::find(readers, *now, &Reader::name);
        if (known == readers.end()) name->setText(QString::fromStdString(*now));
        list->setCurrentRow(now->empty() && !readers.empty() ? 0
                                                             : static_cast<int>(known - readers.begin()) + 1);
    }
    QObject::connect(list, &QListWidget::itemDoubleClicked, dialog, &QDialog::accept);
    dialog->offer(QDialog::tr("Open"), [=] {
        // With none chosen beforehand, a hasty Enter shows a blind reader nothing.
        if (list->selectedItems().empty()) throw InputError("Nobody is chosen", "Choose a row");
        const int row = list->currentRow();
        const Reader reader =
            row == 0 ? Reader()
                     : Reader{isNew() ? name->text().simplified().toStdString() : readers[row - 1].name,
                              blind->isChecked()};
        if (isNew()) checkReaderName(reader.name);
        const auto isNamesake = [&](const Reader& other) {
            return QString::fromStdString(other.name)
                       .compare(name->text().simplified(), Qt::CaseInsensitive) == 0;
        };
        if (isNew() && std::ranges::any_of(readers, isNamesake))
            throw InputError("The list has a reader of that name", "Choose their row, or another name");
        chosen(reader);
    });
    if (isNew()) name->setFocus();
}

void chooseDataset(QWidget& window, const std::filesystem::path& folder, bool offerOpenCase,
                   const std::function<void(const DatasetRequest&, OnlyDone)>& chosen) {
    auto* dialog = new FormDialog(window, QDialog::tr("Export a Data Set"));
    dialog->setMinimumWidth(560);
    auto* scope = dialog->addField(QDialog::tr("Cases"), new QComboBox);
    scope->addItems({QDialog::tr("The open case, as it is on screen"), QDialog::tr("All of a folder")});
    dialog->rows->setRowVisible(scope, offerOpenCase);
    auto* from = addFolderField(*dialog, QDialog::tr("Folder of studies"), folder);
    auto* format = dialog->addField(QDialog::tr("Layout"), new QComboBox);
    format->addItems({"nnU-Net v2", "Medical Segmentation Decathlon"});
    auto* parent = addFolderField(*dialog, QDialog::tr("Write into"), folder.parent_path());
    auto* name =
        dialog->addField(QDialog::tr("Name"), new QLineEdit("Dataset101_" + toText(folder.filename())));
    auto* channels = dialog->addField(QDialog::tr("Channels"), new QLineEdit);
    channels->setPlaceholderText(QDialog::tr("The images' own names, or as in CT, PET"));
    channels->setToolTip(QDialog::tr(
        "A name for each image of a case, in their order. nnU-Net treats one called CT as a CT."));
    auto* unfinished = new QCheckBox(QDialog::tr("Include flagged and unfinished cases"));
    dialog->rows->addRow(QString(), unfinished);
    dialog->addNote(
        QDialog::tr("Cases that are done or came with labels are for training, and new ones for testing.  "
                    "Every case is checked before anything is written."));
    const auto showScope = [rows = dialog->rows](int index) {
        for (const int row : {1, 6, 7})
            rows->setRowVisible(row, index == 1);  // the folder, its check box and the note
    };
    QObject::connect(scope, &QComboBox::currentIndexChanged, dialog, showScope);
    scope->setCurrentIndex(offerOpenCase ? 0 : 1);
    showScope(scope->currentIndex());
    dialog->offer(QDialog::tr("Export"), [=] {
        if ((from->isVisible() && from->text().isEmpty()) || parent->text().isEmpty() ||
            name->text().isEmpty()) {
            throw InputError("A field is empty", "Give both folders and a name");
        }
        chosen({.folder = scope->currentIndex() == 1 ? toPath(from->text()) : std::filesystem::path(),
                .out = toPath(parent->text()) / toPath(name->text()),
                .format = format->currentIndex() == 0 ? DatasetFormat::NnUnet : DatasetFormat::Decathlon,
                .channel = channels->text().trimmed().toStdString()},
               OnlyDone{!unfinished->isChecked()});
    });
}

}  // namespace limn
