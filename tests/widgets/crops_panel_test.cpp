#include "widgets/crops/crops_panel.h"

#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QLabel>
#include <QListView>
#include <QPushButton>
#include <QTableView>
#include <QTemporaryDir>
#include <QTest>
#include <QTimer>
#include <latch>

#include "core/compute/worker.h"
#include "core/io/import_labels.h"
#include "core/io/open_study.h"
#include "tests/crops/fixtures.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"

using namespace limn;

namespace {

constexpr Box kKidney{{40, 30, 10}, {48, 38, 14}};
constexpr Colour kKidneyColour{250, 10, 10};
constexpr int kPatience = 30'000;

}  // namespace

class CropsPanelTest : public QObject {
    Q_OBJECT

    CropRequest source_ = test::requestOf(
        Geometry({64, 56, 24}, {5, 6, 7}, {{{-1, 0, 0}, {0, 1, 0}, {0, 0, 2.5}}}),
        [](const Index3& at) { return static_cast<std::int16_t>(at.x + 10 * at.z); },
        [](const Index3& at) { return kKidney.contains(at) ? 2 : 0; });
    LabelSet names_;
    Compute compute_;
    Worker worker_;
    std::unique_ptr<CropsPanel> panel_;
    std::optional<Geometry> outline_;
    WorldPoint focus_;

    template <typename Widget>
    Widget& control(const QString& name) const {
        for (Widget* widget : panel_->findChildren<Widget*>()) {
            if (widget->accessibleName().startsWith(name) || widget->objectName() == name) return *widget;
        }
        throw std::logic_error("there is no control " + name.toStdString());
    }

    void type(const QString& name, const QString& text) const {
        auto& box = control<QDoubleSpinBox>(name);
        box.selectAll();
        QTest::keyClicks(&box, text);
        QTest::keyClick(&box, Qt::Key_Return);
    }
    void typeRatio(const QString& label, const QString& text) const {
        auto& table = control<QTableView>("Ratio of each label");
        const QModelIndex name =
            table.model()->match(table.model()->index(0, 0), Qt::DisplayRole, label).first();
        table.setCurrentIndex(name.siblingAtColumn(1));
        QWidget* editor = table.indexWidget(table.currentIndex());
        QVERIFY(editor);
        qobject_cast<QDoubleSpinBox*>(editor)->selectAll();
        QTest::keyClicks(editor, text);
        QTest::keyClick(editor, Qt::Key_Return);
        QCoreApplication::sendPostedEvents();
    }
    void press(const QString& name) const { QTest::mouseClick(&control<QPushButton>(name), Qt::LeftButton); }

    QListView& gallery() const { return control<QListView>("Crops"); }
    int count() const { return gallery().model()->rowCount(); }
    QModelIndex crop(int row) const { return gallery().model()->index(row, 0); }
    QString description(int row) const { return crop(row).data(Qt::AccessibleTextRole).toString(); }
    QImage thumbnail(int row) const { return crop(row).data(Qt::DecorationRole).value<QImage>(); }
    QString status() const { return control<QLabel>("status").text(); }
    QString warnings() const { return control<QLabel>("warnings").text(); }

    bool awaitPreview() const {
        control<QLabel>("status").clear();
        return QTest::qWaitFor([&] { return status().contains("cut on the") || status() == "No crops"; },
                               kPatience);
    }

    /// That after typing, when the panel starts whatever it is going to.
    bool awaitPause() const {
        return QTest::qWaitFor(
            [&] {
                return std::ranges::none_of(panel_->findChildren<QTimer*>(Qt::FindDirectChildrenOnly),
                                            &QTimer::isActive);
            },
            kPatience);
    }

    void exportTo(const QString& folder) const {
        press("Export");
        auto* dialog = panel_->findChild<QFileDialog*>();
        dialog->selectFile(folder);
        static_cast<QDialog*>(dialog)->accept();
    }

    /// Keeps the worker busy, as a long refinement would, until the latch opens.
    std::shared_ptr<std::latch> occupyWorker() {
        auto open = std::make_shared<std::latch>(1);
        worker_.submit(Worker::Lane::Refinement, [open](const std::stop_token&) { open->wait(); });
        return open;
    }

private Q_SLOTS:
    void initTestCase() {
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        applyTheme();
        names_.put({2, "kidney", kKidneyColour});
    }

    void init() {
        outline_.reset();
        panel_ = std::make_unique<CropsPanel>(compute_, worker_);
        connect(panel_.get(), &CropsPanel::cropChosen, this,
                [this](const Geometry& grid, const WorldPoint& focus) {
                    outline_ = grid;
                    focus_ = focus;
                });
        connect(panel_.get(), &CropsPanel::cropCleared, this, [this] { outline_.reset(); });
        panel_->setStudy(Study::of(source_.image, "study"));
        panel_->setLabels(source_.labels, names_);
        for (const char* axis : {"x", "y", "z"}) type(QString("Voxels along ") + axis, "16");
        type("Number of crops", "12");
        type("Ratio of crops centred elsewhere", "0");
        panel_->resize(1200, 360);
        panel_->show();
        QVERIFY(QTest::qWaitForWindowExposed(panel_.get()));
        QVERIFY(awaitPreview());
    }

    void cleanup() { panel_.reset(); }

    void showsTheCropsWithTheirLabels() {
        QCOMPARE(count(), 12);
        const QImage picture = thumbnail(0);
        const QColor middle = picture.pixelColor(picture.width() / 2 - 2, picture.height() / 2 + 2);
        QVERIFY(middle.red() > middle.green() + 50);
        QVERIFY(qIsGray(picture.pixel(0, picture.height() - 1)));
        QCOMPARE(control<QWidget>("Each label's share").accessibleDescription(),
                 "kidney: 6.3% of the voxels, 100% of the crops");
        QCOMPARE(warnings(), "");
    }

    void clickingOutlinesAndTheWheelScrolls() {
        const QPoint spot = gallery().visualRect(crop(3)).center();
        QTest::mouseClick(gallery().viewport(), Qt::LeftButton, {}, spot);
        source_.settings = {.size = {16, 16, 16}, .negative = 0};
        const CropPlacement expected = CropSampler(source_).place(3);
        const Geometry& study = source_.image->geometry();
        QVERIFY(outline_ &&
                outline_->matches(study.cropped({expected.start, expected.start + Index3{16, 16, 16}})));
        QVERIFY(study.voxelAt(focus_) == expected.centre);

        const QImage before = thumbnail(3);
        QWheelEvent wheel(spot, gallery().viewport()->mapToGlobal(spot), {}, {0, 240}, Qt::NoButton, {},
                          Qt::NoScrollPhase, false);
        QApplication::sendEvent(gallery().viewport(), &wheel);
        QVERIFY(study.voxelAt(focus_) == expected.centre + (Index3{0, 0, 2}));
        QVERIFY(thumbnail(3) != before);
        for (int step = 0; step < 30; ++step) QTest::keyClick(&gallery(), Qt::Key_PageDown);
        QCOMPARE(study.voxelAt(focus_)->z, expected.start.z);

        panel_->setStudy({});
        QVERIFY(!outline_);
        QCOMPARE(count(), 0);
    }

    void shuffleDrawsOthersAndTheSeedBringsThemBack() {
        const auto both = [&] { return description(0) + description(1) + description(2); };
        const QString first = both();
        press("Shuffle");
        QVERIFY(awaitPreview());
        QVERIFY(both() != first);
        type("Seed", "0");
        QVERIFY(awaitPreview());
        QCOMPARE(both(), first);
    }

    void followsTheLabelsAndWarns() {
        LabelVolume labels = source_.labels;
        labels.write(Box::ofVoxel({0, 0, 0}), std::vector<Label>{7});
        names_.put({7, "<b>node</b>"});
        panel_->setLabels(labels, names_);
        control<QComboBox>("How centres").setCurrentIndex(1);
        typeRatio("Unlabelled", "0");
        typeRatio("<b>node</b>", "0");
        type("Voxels along z", "48");
        QVERIFY(awaitPreview());
        QCOMPARE(warnings(), "<b>node</b> appears in 0 of 12 crops\n50% of these crops is padding");

        typeRatio("kidney", "0");
        QVERIFY(awaitPreview());
        QVERIFY(warnings().startsWith("All the crop ratios are 0"));
        QCOMPARE(count(), 0);

        control<QComboBox>("How centres").setCurrentIndex(0);
        panel_->setLabels(LabelVolume(labels.size()), names_);
        QVERIFY(awaitPreview());
        QVERIFY(warnings().startsWith("No voxel is labelled"));
        QVERIFY(description(0).contains("negative"));
    }

    void waitsForRefinementAndWhileHidden() {
        const auto refinement = occupyWorker();
        type("Number of crops", "20");
        QVERIFY(awaitPause());
        const int whileRefining = count();
        refinement->count_down();
        QCOMPARE(whileRefining, 12);
        QVERIFY(awaitPreview());
        QCOMPARE(count(), 20);

        panel_->hide();
        type("Number of crops", "5");
        QVERIFY(awaitPause());
        QCOMPARE(count(), 20);
        panel_->show();
        QVERIFY(awaitPreview());
        QCOMPARE(count(), 5);
    }

    void copiesTheMonaiTransform() {
        type("Greatest rotation", "15");
        control<QCheckBox>("Flip half of the crops along y").click();
        press("Copy as MONAI");
        const QString text = QApplication::clipboard()->text();
        for (const char* part :
             {"spatial_size=(16, 16, 16)", "pos=1, neg=0", "rotate_range=(0.261799", "spatial_axis=1"}) {
            QVERIFY2(text.contains(part), part);
        }
    }

    void exportsPairsAtTheirPlace() {
        const QTemporaryDir folder;
        exportTo(folder.path());
        QTRY_VERIFY_WITH_TIMEOUT(status().startsWith("12 crops exported"), kPatience);
        QCOMPARE(QDir(folder.path()).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot).size(),
                 24);
        const Study study = Study::of(source_.image, "study");
        QVERIFY(importLabels(toPath(folder.filePath("crop_0011_labels.nii.gz")), study).voxels ==
                source_.labels);
        const Study piece = openStudy(toPath(folder.filePath("crop_0011_image.nii.gz")));
        const Index3 voxel = study.geometry().voxelAt(piece.geometry().centreOf({1, 2, 3})).value();
        QCOMPARE(piece.image->valueAt({1, 2, 3}), source_.image->valueAt(voxel));
    }

    void aCancelledExportLeavesNothing() {
        const QTemporaryDir folder;
        type("Number of crops", "10000");
        exportTo(folder.path());
        QTRY_VERIFY_WITH_TIMEOUT(status().startsWith("Exporting"), kPatience);
        press("Export");
        panel_.reset();
        QTRY_VERIFY(QDir(folder.path()).isEmpty(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot));
    }
};

QTEST_MAIN(CropsPanelTest)  // NOLINT(bugprone-exception-escape): that would fail the test, as it should
#include "crops_panel_test.moc"
