#include "widgets/dialogs/file_dialogs.h"

#include <QFileDialog>
#include <QLineEdit>

#include "core/io/arrays/array_paths.h"
#include "core/io/folder_entries.h"
#include "core/io/study_folder.h"
#include "widgets/common/text.h"
#include "widgets/dialogs/question.h"

namespace limn {
namespace {

/// Takes a Zarr folder for the one volume that it is, where Qt would go into it. A double click still does.
class VolumeDialog : public QFileDialog {
public:
    VolumeDialog(QWidget& window, const QString& title, const std::filesystem::path& folder)
        : QFileDialog(&window, title, toText(folder)) {
        setOption(DontUseNativeDialog);
    }

    void accept() override {
        const QString name = selectedFiles().value(0);
        if (!isZarrFolder(toPath(name)) || isFolder(toPath(name))) return QFileDialog::accept();
        const auto choose = [this, name] {
            Q_EMIT fileSelected(name);
            done(Accepted);
        };
        if (acceptMode() == AcceptOpen) return choose();
        askToDestroy(*this, tr("%1 already exists.").arg(toText(toPath(name).filename())),
                     tr("Do you want to replace it?"), {tr("Replace"), choose});
    }
};

void show(QFileDialog* dialog, const PathChosen& chosen) {
    QObject::connect(
        dialog, &QFileDialog::fileSelected, dialog->parent(),
        [chosen](const QString& file) { chosen(toPath(file)); }, Qt::QueuedConnection);
    dialog->resize(780, 500);
    showDialog(dialog);
}

/// Qt swaps only a name's last suffix, which leaves the first half of ".nii.gz" or ".seg.nrrd" behind.
QString withoutExtensions(QString name, const QStringList& extensions) {
    const QStringList parts = extensions.join("").split('.', Qt::SkipEmptyParts);
    while (name.contains('.') && parts.contains(name.section('.', -1), Qt::CaseInsensitive)) {
        name = name.section('.', 0, -2);
    }
    return name;
}

}  // namespace

QString volumeFilter() {
    QStringList patterns{"*.dcm", "DICOMDIR", "zarr.json"};
    for (const std::string_view extension : volumeExtensions())
        patterns << '*' + QString::fromUtf8(extension);
    return QFileDialog::tr("Volumes (%1)").arg(patterns.join(' '));
}

void chooseFileToOpen(QWidget& window, const QString& title, const std::filesystem::path& folder,
                      const QString& filter, const PathChosen& chosen) {
    auto* dialog = new VolumeDialog(window, title, folder);
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->setOption(QFileDialog::HideNameFilterDetails);
    if (!filter.isEmpty()) dialog->setNameFilters({filter, QFileDialog::tr("All files (*)")});
    show(dialog, chosen);
}

void chooseFolder(QWidget& window, const QString& title, const std::filesystem::path& folder,
                  const PathChosen& chosen) {
    auto* dialog = new QFileDialog(&window, title, toText(folder));
    dialog->setFileMode(QFileDialog::Directory);
    show(dialog, chosen);
}

void chooseFileToSave(QWidget& window, const QString& title, const std::filesystem::path& suggestion,
                      std::span<const FileKind> kinds, const PathChosen& chosen) {
    QStringList filters, extensions;
    for (const FileKind& kind : kinds) {
        extensions << QString::fromUtf8(kind.extension);
        filters << QString("%1 (*%2)").arg(QString::fromUtf8(kind.description), extensions.back());
    }
    auto* dialog = new VolumeDialog(window, title, suggestion.parent_path());
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(filters);
    dialog->setDefaultSuffix(extensions.front());
    // Not through selectFile(), which would go into a Zarr folder of that name.
    dialog->findChild<QLineEdit*>("fileNameEdit")
        ->setText(toText(suggestion.filename()) + extensions.front());
    dialog->findChild<QLineEdit*>("fileNameEdit")->selectAll();
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, [=](const QString& filter) {
        const QString extension = extensions.value(filters.indexOf(filter));
        dialog->setDefaultSuffix(extension);
        if (auto* name = dialog->findChild<QLineEdit*>(); name && !name->text().isEmpty()) {
            name->setText(withoutExtensions(name->text(), extensions) + extension);
        }
    });
    show(dialog, chosen);
}

}  // namespace limn
