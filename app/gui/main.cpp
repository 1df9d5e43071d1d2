#include <QApplication>
#include <QCommandLineParser>
#include <QPointer>
#include <QStandardPaths>
#include <iostream>

#include "core/io/part_path.h"
#include "core/platform/private_folder.h"
#include "gpu/cuda_driver.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/views/view_grid.h"
#include "widgets/window/main_window.h"

namespace limn {
namespace {

/// With none of these set, Qt would abort.
constexpr std::array kDisplayVariables{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"};

/// Shows what an event handler throws, such as a lack of memory, and carries on.
class Application : public QApplication {
public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override {
        try {
            return QApplication::notify(receiver, event);
        } catch (...) {
            if (!reporter) throw;
            reporter->attempt([] { throw; });
            return true;
        }
    }

    QPointer<TaskRunner> reporter;
};

/// Reads the arguments before there is a QApplication, so that --help and --version need no display.
class CommandLine {
public:
    CommandLine(int count, char** words) {
        QStringList arguments;
        for (const char* word : std::span(words, count)) arguments << QString::fromUtf8(word);
        parser_.addOptions(
            {{{"h", "help"}, "Print this help."},
             {"version", "Print the version."},
             {"with", "A further image of the case; may be repeated.", "IMAGE"},
             {"labels", "Labels or class scores to start from.", "FILE"},
             {"scribbles", "Strokes to start from.", "FILE"},
             {"reader", "Whose labels of a work list to open.", "NAME"},
             {"background", "The value of background strokes in that file (255).", "N"},
             {"series", "Which series of a DICOM study, from 1.", "N"},
             {"frame", "Which time point or channel, from 1.", "N"},
             {"frames", "What the frames are, if not what the file says: time or channels.", "WHAT"},
             {"device", "Where to refine: auto, cpu or cuda.", "D"},
             {"gpu", "The card's number, as in nvidia-smi (the freest).", "N"},
             {"vram-budget", "Most GPU memory to use: 512M, 2G or a share (50%).", "SIZE"},
             {"ram-budget", "Most working memory, beyond the loaded volumes (25%).", "SIZE"}});
        if (!parser_.parse(arguments)) refuse(parser_.errorText().chopped(1));
        if (parser_.positionalArguments().size() > 1) refuse("Only one study or folder can be opened");
    }

    /// What to print in place of opening the window, if anything.
    std::string answer() const {
        if (parser_.isSet("version")) return "limn " LIMN_VERSION "\n";
        if (!parser_.isSet("help")) return {};
        const QString help = parser_.helpText();
        return "Usage: limn [STUDY | FOLDER] [options]\n\nLabel CT, MR and microscopy volumes with a few "
               "strokes.\n" +
               help.mid(help.indexOf('\n') + 1).toStdString();
    }

    ComputeChoice compute(ComputeChoice choice) const {
        if (parser_.isSet("device")) choice.device = parser_.value("device").toLower();
        if (parser_.isSet("vram-budget")) choice.vramBudget = parser_.value("vram-budget");
        if (parser_.isSet("ram-budget")) choice.ramBudget = parser_.value("ram-budget");
        if (const auto gpu = number("gpu", 0)) choice.gpu = *gpu;
        return choice;
    }

    OpenRequest request() const {
        OpenRequest wanted{toPath(parser_.positionalArguments().value(0)),
                           {number("series", 1), number("frame", 1)},
                           toPath(parser_.value("labels")),
                           toPath(parser_.value("scribbles")),
                           number("background", 1)};
        if (parser_.isSet("frames")) {
            const QString what = parser_.value("frames").toLower();
            if (what != "time" && what != "channels") refuse("--frames takes time or channels");
            wanted.choice.framesAre = FramesAre{what == "time"};
        }
        if (parser_.isSet("reader")) wanted.reader = parser_.value("reader").toStdString();
        if (wanted.path.empty() && wanted.reader) refuse("--reader needs a folder");
        for (const QString& image : parser_.values("with")) wanted.with.push_back(toPath(image));
        if (wanted.path.empty() && !(wanted.labels.empty() && wanted.scribbles.empty())) {
            refuse("--labels and --scribbles need a study");
        }
        if (wanted.path.empty() && !wanted.with.empty()) refuse("--with needs a study");
        return wanted;
    }

private:
    [[noreturn]] static void refuse(const QString& cause) {
        throw InputError(cause.toStdString(), "See limn --help");
    }

    std::optional<std::uint16_t> number(const QString& option, int least) const {
        if (!parser_.isSet(option)) return {};
        bool valid = false;
        const std::uint16_t value = parser_.value(option).toUShort(&valid);
        if (!valid || value < least)
            refuse(QString("--%1 takes a whole number from %2 to 65535").arg(option).arg(least));
        return value;
    }

    QCommandLineParser parser_;
};

int run(int count, char** words) {
    const CommandLine commandLine(count, words);
    if (const std::string answer = commandLine.answer(); !answer.empty()) {
        std::cout << answer;
        return 0;
    }
    const OpenRequest request = commandLine.request();
    QApplication::setApplicationName("limn");
    const auto place = [](QStandardPaths::StandardLocation kind) {
        return toPath(QStandardPaths::writableLocation(kind));
    };
    const std::filesystem::path preferencesFile = place(QStandardPaths::AppConfigLocation) / "settings.ini";
    Preferences preferences = Preferences::read(preferencesFile);
    const ComputeChoice compute = commandLine.compute(preferences.compute);
    const ComputeSettings settings = compute.settings();

    if (std::ranges::all_of(kDisplayVariables, qEnvironmentVariableIsEmpty)) {
        throw Error("There is no display to open the window on",
                    "Start limn from a desktop, or use limn-cli");
    }
    PartPath::removeOnTermination();
    PrivateFolder::removeAbandoned();
    ViewGrid::prepareOpenGl();
    Application application(count, words);
    QApplication::setDesktopFileName("limn");
    applyTheme();
    Workbench bench(makeCudaDriver(), settings, place(QStandardPaths::AppLocalDataLocation) / "journals");
    application.reporter = &bench.tasks();
    MainWindow window(bench, preferences, compute);
    const auto savePreferences = [&] {
        if (preferences.write(preferencesFile)) return;
        std::cerr << "warning: " << preferencesFile.string()
                  << ": The settings could not be saved. Check the folder's permissions.\n";
    };
    QObject::connect(&window, &MainWindow::preferencesChanged, &window, savePreferences);
    window.show();
    for (const std::string& warning : preferences.warnings)
        bench.tell(
            {.kind = Notice::Kind::Warning, .text = QString::fromStdString(warning), .outlastsStudy = true});
    if (request.path.empty()) {
        window.offerRecovery();
    } else {
        window.open(request);
    }
    const int status = QApplication::exec();
    savePreferences();
    return status;
}

}  // namespace
}  // namespace limn

int main(int argc, char** argv) {
    try {
        return limn::run(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "error: " << error.what() << '\n';
        return dynamic_cast<const limn::InputError*>(&error) != nullptr ? 2 : 1;
    }
}
