#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDockWidget>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QSettings>
#include <QSignalSpy>
#include <QTextDocumentFragment>
#include <QWindow>
#include <fstream>

#include "core/io/case_images.h"
#include "core/io/export.h"
#include "core/io/import_labels.h"
#include "tests/support/stand_in_gpu.h"
#include "tests/widgets/window/phantom.h"
#include "tests/widgets/window/suites.h"
#include "tests/widgets/window/window_driver.h"
#include "widgets/common/text.h"
#include "widgets/dialogs/form_dialogs.h"
#include "widgets/panels/memory_gauge.h"

namespace limn::test {

using enum Orientation;

class FilesTest : public QObject {
    Q_OBJECT

    void scribbleBall(WindowDriver& user) const {
        user.drag(Axial, {phantom_.at(-7, 0, 0), phantom_.at(7, 0, 0)});
        user.settle();
    }
    std::vector<float> ballValues(float inside, float outside) const {
        std::vector<float> values;
        for (const Label label : phantom_.ball(1).read(phantom_.geometry().box()))
            values.push_back(label == 1 ? inside : outside);
        return values;
    }

    const Phantom phantom_;

private Q_SLOTS:
    void opensLabelsPredictionsAndTables() {
        WindowDriver user;
        LabelSet names;
        names.put({300, "Ball", {9, 8, 7}});
        exportLabels(user.file("labels.seg.nrrd"), phantom_.study, phantom_.ball(300), names);
        user.open({phantom_.write(user.file("study.nrrd"))});
        user.withFile("openLabels", user.file("labels.seg.nrrd"));
        QVERIFY(user.document().shown() == phantom_.ball(300));
        QCOMPARE(user.document().labelSet().describe(300).name, "Ball");
        user.withFile("exportLabels", user.file("table.label"));
        QVERIFY(user.document().hasUnsavedWork());  // a table holds no voxels

        user.trigger("undo");
        user.withFile("openLabelTable", user.file("table.label"));
        QCOMPARE(user.document().labelSet().describe(300).name, "Ball");
        const auto scores = std::make_shared<const Image>(
            Image::copyOf<float>(phantom_.geometry(), ballValues(0.97F, 0.03F)));
        exportImage(user.file("scores.nii.gz"), Study::of(scores, {}));
        user.withFile("openPrediction", user.file("scores.nii.gz"));
        const std::int64_t expected = phantom_.ball(1).census()[1].voxels;
        QCOMPARE_LT(std::abs(user.document().shown().census()[1].voxels - expected), expected / 20);
    }

    void openingLabelsAsksAboutTheStrokes() {
        WindowDriver user;
        exportLabels(user.file("labels.nrrd"), phantom_.study, phantom_.ball(7), {});
        user.open({phantom_.write(user.file("study.nrrd"))});
        scribbleBall(user);
        const Work before = user.document().work();
        user.withFile("openLabels", user.file("labels.nrrd"));
        QVERIFY(user.document().work() == before);
        user.click("Drop the Strokes");
        QTRY_VERIFY(user.document().shown() == phantom_.ball(7));
        user.trigger("undo");
        QVERIFY(user.document().work() == before);
        user.withFile("openPrediction", user.file("labels.nrrd"));
        user.click("Apply Them to the File");
        QTRY_VERIFY(user.document().work().labels == phantom_.ball(7));
        QVERIFY(user.document().scribbles() == before.scribbles);
    }

    void anImageIsOpenedAsLabelsOnlyAfterAsking() {
        WindowDriver user;
        std::vector<std::int16_t> values(phantom_.geometry().size().count());
        for (int i = 0; std::int16_t& value : values) value = static_cast<std::int16_t>(i++ % 40);
        exportImage(
            user.file("ct.nii"),
            Study::of(std::make_shared<const Image>(Image::copyOf<std::int16_t>(phantom_.geometry(), values)),
                      {}));
        user.open({phantom_.write(user.file("study.nrrd"))});
        user.withFile("openLabels", user.file("ct.nii"));
        QVERIFY(user.document().shown().allZero());
        user.click("Open It as Labels");
        QTRY_COMPARE(user.document().shown().census().size(), 39U);
    }

    void namesStayText() {
        const QString name = "<i>%2 &amp; [*]";
        WindowDriver user;
        phantom_.write(user.file("cases/" + name + ".nrrd"));
        user.open({user.file("cases")});
        LabelSet labels;
        for (const Label id : {1, 2}) labels.put({id, name.toStdString()});
        user.document().setLabelSet("Name", labels);
        user.press("F8");
        user.awaitDrawing();
        QStringList tips;
        for (const QWidget* widget : user.window().findChildren<QWidget*>()) {
            tips << widget->toolTip();
            const auto* view = qobject_cast<const QAbstractItemView*>(widget);
            for (int column = 0; view && view->model() && column < view->model()->columnCount(); ++column)
                tips << view->model()->index(0, column).data(Qt::ToolTipRole).toString();
            if (const auto* label = qobject_cast<const QLabel*>(widget);
                label && label->text().contains("<i>"))
                QCOMPARE(label->textFormat(), Qt::PlainText);
        }
        tips = tips.filter("amp;");
        QCOMPARE_GE(tips.size(), 3);
        for (const QString& tip : tips) {
            const QString seen =
                Qt::mightBeRichText(tip) ? QTextDocumentFragment::fromHtml(tip).toPlainText() : tip;
            QVERIFY2(seen.contains(name), qPrintable(tip));
        }
        QVERIFY(user.window().windowHandle()->title().startsWith(name));
        QVERIFY(user.find<QAction>("merge").text().contains("&&amp;"));
    }

    void exportedScribblesComeBack() {
        WindowDriver user;
        user.open({phantom_.write(user.file("study.nrrd"))});
        scribbleBall(user);
        user.press("N");
        user.drag(Axial, {phantom_.at(-25, 0, 0)});
        user.withFile("exportScribbles", user.file("strokes.nii.gz"));
        const LabelLayers strokes = user.document().scribbles(), result = user.document().shown();
        user.trigger("clearStrokes");
        user.withFile("openScribbles", user.file("strokes.nii.gz"));
        QVERIFY(user.document().scribbles() == strokes);

        user.open({.path = user.file("study.nrrd"), .scribbles = user.file("strokes.nii.gz")});
        user.click("Discard");
        user.settle();
        QVERIFY(!user.document().undoName() && user.document().shown() == result);
    }

    void theExportNameFollowsItsKind() {
        WindowDriver user;
        user.open({phantom_.write(user.file("scan.v2.nrrd"))});
        user.trigger("exportLabels");
        auto& kinds = user.find<QComboBox>("fileTypeCombo");
        for (const QString& extension : QStringList{".seg.nrrd", ".stl", ".nii.gz"}) {
            kinds.setCurrentIndex(kinds.findText("*" + extension, Qt::MatchContains));
            Q_EMIT kinds.activated(kinds.currentIndex());
            Q_EMIT kinds.textActivated(kinds.currentText());
            QCOMPARE(user.find<QLineEdit>("fileNameEdit").text(), "scan.v2_labels" + extension);
        }
    }

    void aCoarseResultIsMarkedAndExportedOnlyAfterAsking() {
        WindowDriver user;
        LoadedStudy loaded = LoadedStudy::of(phantom_.study);
        loaded.work.labels = phantom_.ball(1);
        loaded.work.labelsAreCoarse = true;
        user.bench().cases().start(std::move(loaded));
        user.settle();
        QVERIFY(user.find<QLabel>("refinement").text().contains("Coarse"));
        user.withFile("exportLabels", user.file("coarse.nrrd"));
        QVERIFY(!std::filesystem::exists(user.file("coarse.nrrd")));
        user.click("Export Coarse Labels");
        user.settle();
        QVERIFY(std::filesystem::exists(user.file("coarse.nrrd")) && user.told().contains("coarse result"));
    }

    void showsTheGpusMemoryAndSaysWhenItIsLow() {
        const auto gpu = std::make_shared<StandInGpu>();
        gpu->leftFree = 20 * kMiB;
        WindowDriver user({1000, 700}, gpu);
        user.open({phantom_.write(user.file("patient_name.nrrd"))});
        auto& gauge = user.find<MemoryGauge>();
        QTRY_VERIFY(gauge.isVisible() && gauge.toolTip().contains("Other programs: 8"));
        scribbleBall(user);
        QVERIFY(user.find<QLabel>("refinement").text().contains("CPU"));
        QVERIFY(user.find<QLabel>("plan").text().contains("memory"));
        QVERIFY(!QApplication::activeModalWidget());

        user.trigger("about");
        user.click("Copy Diagnostics");
        const QString copied = QApplication::clipboard()->text();
        QVERIFY(copied.contains("Stand-in") && copied.contains("budget") && !copied.contains("patient_name"));
    }

    void budgetsAreCheckedAndARefusalKeepsTheStrokes() {
        WindowDriver user;
        user.open({phantom_.write(user.file("study.nrrd"))});
        user.trigger("settings");
        user.type(user.find<QLineEdit>("Working memory budget"), "plenty");
        QVERIFY(QApplication::activeModalWidget());
        user.type(user.find<QLineEdit>("Working memory budget"), "64K");
        scribbleBall(user);
        QVERIFY(user.told().contains("64 KiB") && !user.document().scribbles().allZero());
        user.trigger("settings");
        user.type(user.find<QLineEdit>("Working memory budget"), "1G");
        user.settle();
        QVERIFY(user.document().isSettled() && !user.document().shown().allZero());
    }

    void framesAndSpacingChangeAndTheWorkStays() {
        WindowDriver user;
        const Size3& size = phantom_.geometry().size();
        std::vector frames(kMostFramesAsImages + 1, ballValues(50, 20));
        frames[0] = ballValues(1, 0);
        user.open({writeFrames(user.file("frames.nrrd"), size, frames), {.framesAre = FramesAre::Channels}});
        QVERIFY(!user.scene().study().orientationKnown && user.told().contains("size is unknown"));
        user.press("P");
        user.dragPixels(Axial, {{150, 150}, {170, 160}});
        const LabelLayers painted = user.document().shown();

        user.click("Set the Spacing…");
        user.type(user.find<QLineEdit>("Spacing along axis 3"), "2.5");
        user.settle();
        user.press("]");
        user.settle();
        QCOMPARE(user.scene().study().image->valueAt({}), 20);
        QVERIFY(user.document().shown() == painted && user.document().hasUnsavedWork());
        user.withFile("exportLabels", user.file("labels.nrrd"));
        QCOMPARE(openStudy(user.file("labels.nrrd")).geometry().spacing()[2], 2.5);
    }

    void theSeriesChooserStartsOnTheLargest() {
        WindowDriver user;
        int chosen = 0;
        const Thumbnail picture{2, 1, {0, 255}};
        chooseSeries(user.window(),
                     {{1, "Scout", "CT", {512, 512, 1}}, {2, "Chest", "CT", {512, 512, 90}, 1, picture}},
                     [&](int number) { chosen = number; });
        QVERIFY(user.find<QListWidget>("Series").currentItem()->text().contains("512 × 512 × 90"));
        user.click("Open");
        QCOMPARE(chosen, 2);
    }

    void theNextStartOffersUnsavedWorkBack() {
        const QTemporaryDir home;
        const std::filesystem::path folder = toPath(home.path());
        Work work;
        LabelLayers result;
        {
            WindowDriver user({1000, 700}, nullptr, folder);
            user.open({phantom_.write(folder / "study.nrrd")});
            scribbleBall(user);
            QCOMPARE(user.find<QLabel>("safety").text(), "Autosaved");
            work = user.document().work();
            result = user.document().shown();
        }
        std::filesystem::rename(folder / "study.nrrd", folder / "moved.nrrd");
        WindowDriver user({1000, 700}, nullptr, folder);
        user.window().offerRecovery();
        user.click("Recover");
        user.click("Find the File…");
        user.answerFileDialog(folder / "moved.nrrd");
        QVERIFY(user.document().work() == work && user.window().isWindowModified());
        QCOMPARE(work.scribbles.at(user.scene().crosshair()), 1);
        QVERIFY(user.document().shown() == result && !user.told().contains("The live result is new"));
    }

    void aWorkListBecomesADataSet() {
        WindowDriver user({1366, 700});
        for (const QString& name : QStringList{"a", "b", "c"})
            phantom_.write(user.file("cases/" + name + ".nii.gz"));
        user.withFile("openFolder", user.file("cases"));
        QVERIFY(user.find<QDockWidget>("workListDock").isVisible());
        scribbleBall(user);
        const LabelLayers result = user.document().shown();
        user.press("Ctrl+Return");
        user.settle();
        QCOMPARE(user.scene().study().name, "b");
        QVERIFY(importLabels(user.file("cases/labels/final/a.nii.gz"), phantom_.study).voxels == result);

        user.trigger("previousCase");
        user.settle();
        user.trigger("undo");
        QVERIFY(user.document().shown().allZero());
        user.trigger("redo");
        QVERIFY(user.document().shown() == result);
        user.trigger("nextCase");
        user.settle();
        user.trigger("flagCase");
        user.settle();

        user.trigger("exportDataset");
        user.type(user.find<QLineEdit>("Name"), "Dataset007_Balls");
        user.settle();
        QVERIFY(user.told().contains("Left out, as they are flagged: b."));
        QVERIFY2(std::filesystem::exists(user.file("Dataset007_Balls/dataset.json")),
                 qPrintable(user.told()));

        scribbleBall(user);
        user.window().close();  // saves the case, with no question
        QTRY_VERIFY(!user.window().isVisible());
        QVERIFY(!user.document().hasUnsavedWork());
    }

    void savesAScreenshotOfTheViews() {
        WindowDriver user;
        user.open({phantom_.write(user.file("study.nrrd"))});
        user.awaitDrawing();
        user.withFile("screenshot", user.file("views.png"));
        const QImage picture(toText(user.file("views.png")));
        QCOMPARE(picture.size(), user.find<ViewGrid>().size());
        QCOMPARE_GT(qGray(picture.pixel(user.pixelOf(Axial, phantom_.centre).toPoint())), 200);
    }

    void aRecentStudyIsOfferedForSavingAtOnce() {
        WindowDriver user;
        const QSignalSpy changes(&user.window(), &MainWindow::preferencesChanged);
        user.open({phantom_.write(user.file("study.nrrd"))});
        QCOMPARE(changes.count(), 1);
    }

    void preferencesAreReadAsPeopleTypeThem() {
        const QTemporaryDir home;
        const std::filesystem::path file = toPath(home.filePath("settings.ini"));
        std::ofstream(file)
            << "[Compute]\r\nDevice = CPU\r\nvrambudget=1,5G\r\nramBudget=plenty\r\ngpu=1.0\r\n";
        const Preferences preferences = Preferences::read(file);
        const ComputeSettings settings = preferences.compute.settings();
        QVERIFY(settings.device == DevicePreference::Cpu && settings.gpu == 1 &&
                settings.vramBudget == MemoryLimit::bytes(1536 * kMiB));
        QVERIFY(preferences.warnings.at(0).find("for compute/ramBudget,") != std::string::npos);
    }

    void preferencesOfVersion1OpenAndBadOnesAreIgnored() {
        const QTemporaryDir home;
        const std::filesystem::path file = toPath(home.filePath("settings.ini"));
        std::ofstream(file)
            << "[General]\nversion=1\n[compute]\ndevice=cpu\nvramBudget=2G\n[files]\nrecent=/a, /b\n"
               "[window]\nfillOpacity=7\n[later]\nkey=kept\n";
        Preferences preferences = Preferences::read(file);
        QVERIFY(preferences.compute.settings().vramBudget == MemoryLimit::bytes(2 * kGiB));
        QCOMPARE(preferences.fillOpacity, Preferences{}.fillOpacity);
        preferences.remember("/b");
        preferences.compute.device = "abacus";
        QVERIFY(preferences.write(file));
        QCOMPARE(Preferences::read(file).recent, (QStringList{"/b", "/a"}));
        QCOMPARE(Preferences::read(file).compute.device, "auto");
        QCOMPARE(QSettings(toText(file), QSettings::IniFormat).value("later/key"), "kept");
    }
};

std::unique_ptr<QObject> makeFilesTest() {
    return std::make_unique<FilesTest>();
}

}  // namespace limn::test

#include "files_test.moc"
