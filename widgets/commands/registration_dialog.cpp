#include "widgets/commands/registration_dialog.h"

#include <QCoreApplication>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLabel>
#include <QPointer>
#include <QPushButton>

#include "core/cases/lining_up.h"
#include "core/io/case_images.h"
#include "core/registration/transform_file.h"
#include "widgets/common/text.h"
#include "widgets/panels/form_parts.h"

namespace limn {
namespace {

constexpr auto kDialogName = "registration";

class RegistrationDialog : public QDialog {
    Q_DECLARE_TR_FUNCTIONS(RegistrationDialog)

public:
    RegistrationDialog(const Actions& actions, ImageSource image)
        : QDialog(&actions.window, Qt::Tool),
          actions_(actions),
          bench_(actions.bench),
          image_(std::move(image)),
          before_(bench_.scene().appearance().arrangement) {
        setObjectName(kDialogName);
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle(tr("Line Up %1")
                           .arg(image_.name.empty() ? toText(image_.path.filename())
                                                    : QString::fromStdString(image_.name)));
        auto* form = new Form;
        addRegistration(*form);
        addNudging(*form);
        addFiles(*form);
        status_->setWordWrap(true);
        status_->setTextFormat(Qt::PlainText);
        status_->setProperty("quiet", true);
        status_->setAlignment(Qt::AlignTop);
        status_->setMinimumHeight(4 * fontMetrics().lineSpacing());
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
        auto* column = new QVBoxLayout(this);
        for (QWidget* part : std::initializer_list<QWidget*>{form, status_, buttons}) column->addWidget(part);

        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        connect(this, &QDialog::finished, this,
                [this] { bench_.scene().adjust(&Appearance::arrangement, before_); });
        connect(&bench_, &Workbench::sessionChanged, this, &QDialog::reject);
        connect(&bench_.scene(), &Scene::imagesChanged, this, &RegistrationDialog::follow);
        connect(&bench_.tasks(), &TaskRunner::failed, this, [this](const QString& message) {
            follow();
            status_->setText(message);
        });
        if (held()) showJudgement();
        follow();
    }

private:
    QPushButton* button(const QString& text, const QString& name, const std::function<void()>& run) {
        auto* made = new QPushButton(text);
        made->setAccessibleName(name);
        made->setToolTip(name);
        made->setAutoDefault(false);
        connect(made, &QPushButton::clicked, this, [this, run] { bench_.tasks().attempt(run); });
        return made;
    }

    void addRegistration(Form& form) {
        auto* kind = form.comboBox(
            tr("Kind of registration"),
            tr("Rigid only turns and shifts. Affine also stretches. Deformable also bends."), [](int) {});
        kind->addItems({tr("Rigid"), tr("Affine"), tr("Deformable")});
        QPushButton* run = button(tr("Register"), tr("Register"), [this, kind] {
            place(tr("Register"),
                  [image = image_, chosen = static_cast<RegistrationKind>(kind->currentIndex())](
                      const Study& study, const Progress& progress) {
                      return registerToStudy(image, study, chosen, progress);
                  });
        });
        run->setProperty("primary", true);
        judge_ = form.comboBox(tr("Judge by"), tr("How the two images share the views"),
                               [this](int) { showJudgement(); });
        judge_->addItems({tr("A checkerboard"), tr("A blend")});
        form.rows->addRow(tr("Automatic"), sideBySide(kind, run));
        form.rows->addRow(tr("Judge by"), judge_);
    }

    void addNudging(Form& form) {
        const LengthUnit unit = bench_.scene().unit();
        auto* step = new NumberBox(tr("Step"));
        step->setRange(1e-3, 1e3);
        step->setSuffix(tr(" %1, or °").arg(QString::fromUtf8(unit.symbol)));
        step->display(1);
        const bool inPatient = bench_.scene().study().orientationKnown;
        const QStringList ways = inPatient ? QStringList{tr("Right"), tr("Left"), tr("Front"),
                                                         tr("Back"),  tr("Down"), tr("Up")}
                                           : QStringList{"−x", "+x", "−y", "+y", "−z", "+z"},
                          planes = inPatient ? QStringList{tr("Sagittal"), tr("Coronal"), tr("Axial")}
                                             : QStringList{"yz", "xz", "xy"};
        auto *shifts = new QGridLayout, *turns = new QGridLayout;
        for (int way = 0; way < 6; ++way) {
            const int axis = way / 2, sense = way % 2 == 0 ? -1 : 1;
            shifts->addWidget(button(ways[way], tr("Shift: %1").arg(ways[way]),
                                     [=, this] {
                                         Affine move;
                                         move.shift[axis] = sense * step->value() * unit.millimetres;
                                         nudge(move);
                                     }),
                              way % 2, axis);
            const QString turn = planes[axis] + (sense < 0 ? " −" : " +");
            turns->addWidget(
                button(turn, tr("Turn about the crosshair: %1").arg(turn),
                       [=, this] {
                           nudge(Affine::turn(
                               axis, sense * step->value(),
                               gridOnFile(bench_.scene().study()).centreOf(bench_.scene().crosshair())));
                       }),
                way % 2, axis);
        }
        form.rows->addRow(tr("Step"), step);
        form.rows->addRow(tr("Shift"), shifts);
        form.rows->addRow(tr("Turn"), turns);
    }

    void addFiles(Form& form) {
        auto* row = new QHBoxLayout;
        row->addWidget(button(tr("Open…"), tr("Open a transform"), [this] {
            chooseFileToOpen(*this, tr("Open a Transform"), actions_.folder(),
                             tr("ITK transforms (*.tfm *.h5 *.txt *.mat)"),
                             [this](const std::filesystem::path& file) {
                                 place(tr("Open transform"), [file](const Study& study, const Progress&) {
                                     return readTransform(file, gridOnFile(study));
                                 });
                             });
        }));
        row->addWidget(button(tr("Save…"), tr("Save the transform"), [this] { save(); }));
        row->addWidget(button(tr("Reset"), tr("Put the image back where its file has it"),
                              [this] { moveTo(tr("Reset image"), {}); }));
        form.rows->addRow(tr("Transform"), row);
    }

    void save() {
        const auto write = [&bench = bench_, transform = image_.transform](
                               Session& session, const std::filesystem::path& file) {
            bench.tasks().run(
                tr("Writing %1").arg(toText(file.filename())),
                [=, grid = gridOnFile(session.study())](const Progress&) {
                    writeTransform(file, transform, grid);
                },
                [&bench, file] { bench.tell({Notice::Kind::Info, tr("Exported %1").arg(toText(file))}); });
        };
        actions_.chooseOutput(tr("Save the Transform"),
                              actions_.folderToExportTo() / (bench_.session()->study().name + "_transform"),
                              transformKinds(), Output::Other, bench_.forSession(write));
    }

    /// From the last place that was asked for, so that quick clicks add up.
    void nudge(const Affine& move) { moveTo(tr("Move image"), image_.transform.nudged(move)); }

    void moveTo(const QString& title, const Transform& transform) {
        image_.transform = transform;
        place(title, [transform](const Study&, const Progress&) { return transform; });
    }

    void place(const QString& title, std::function<Transform(const Study&, const Progress&)> find) {
        status_->setText(tr("Working…"));
        bench_.cases().placeImage(title.toStdString(), image_, std::move(find),
                                  [self = QPointer(this)](const std::string& name) {
                                      if (!self) return;
                                      self->image_.name = name;
                                      self->showJudgement();
                                      self->follow();
                                  });
    }

    const CaseImage* held() const {
        const std::vector<CaseImage>& images = bench_.document().work().images;
        const auto found = std::ranges::find(images, image_.name, &CaseImage::name);
        return found == images.end() ? nullptr : &*found;
    }

    void showJudgement() {
        Scene& scene = bench_.scene();
        scene.showImage(scene.numberOf(image_.name));
        scene.adjust(&Appearance::arrangement,
                     judge_->currentIndex() == 0 ? Arrangement::Checkerboard : Arrangement::Fused);
    }

    void follow() {
        if (!bench_.session()) return;
        if (!held()) return status_->setText(tr("The image is added once it overlaps the case."));
        image_ = held()->source;
        const double distance = distanceBetween(image_.transform, {}, gridOnFile(bench_.scene().study()));
        status_->setText(
            image_.transform.isIdentity()
                ? tr("It lies where its file has it.")
                : tr("It has moved by %1 on average. Undo takes each step back.")
                      .arg(QString::fromStdString(formatLength(distance, bench_.scene().unit()))));
    }

    const Actions& actions_;
    Workbench& bench_;
    ImageSource image_;
    Arrangement before_;
    QComboBox* judge_ = nullptr;
    QLabel* status_ = new QLabel;
};

}  // namespace

void showRegistration(const Actions& actions, const ImageSource& image) {
    for (QDialog* older : actions.window.findChildren<QDialog*>(kDialogName)) older->close();
    auto* dialog = new RegistrationDialog(actions, image);
    dialog->adjustSize();
    // Over the 3D view, so that the slices stay in sight.
    dialog->move(actions.window.mapToGlobal(actions.window.rect().bottomRight()) -
                 QPoint(dialog->width() + 20, dialog->height() + 90));
    dialog->show();
    dialog->activateWindow();
}

}  // namespace limn
