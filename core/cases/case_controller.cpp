#include "core/cases/case_controller.h"

#include <format>

#include <utility>
#include "core/cases/label_output.h"
#include "core/cases/more_images.h"
#include "core/io/export.h"
#include "core/io/image_names.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"
#include "core/session/layout/corrections.h"

namespace limn {
namespace {

namespace fs = std::filesystem;

/// A study, or a work list, or neither if a series or a reader must be chosen first.
struct Opened {
    std::shared_ptr<LoadedStudy> study;
    std::shared_ptr<WorkList> list;
    std::optional<std::vector<Reader>> readers;
};

Opened readRequest(OpenRequest request, const Progress& progress) {
    if (std::optional<FolderLayout> layout = listIn(request, progress.part(0, 0.05))) {
        // Nothing is shown until it is known who looks, as they may be blind.
        const std::vector<Reader> readers = readersOf(layout->folder);
        const std::optional<Reader> reader = findReader(layout->folder, request.reader.value_or(""));
        if (!reader || (!request.reader && !readers.empty())) return {.readers = readers};
        layout->reader = *reader;
        return {.list = std::make_shared<WorkList>(std::move(*layout))};
    }
    if (!request.reader.value_or("").empty())
        throw InputError(request.path, "Only a work list has readers",
                         "Open the folder that holds the cases");
    request.choice = inTimeWith(request.choice, request.labels);
    try {
        auto loaded =
            std::make_shared<LoadedStudy>(openImages(request, Companions::Yes, progress.part(0.05, 0.85)));
        addWorkFiles(*loaded, request, progress.part(0.85, 1));
        return {.study = loaded};
    } catch (const SeriesChoiceNeeded&) {
        return {};
    }
}

/// The session's study and the further images that could be read, with no work.
LoadedStudy caseOf(const Session& session) {
    LoadedStudy held{.study = session.study(), .work = {.images = session.images()}};
    held.work.images.erase(held.work.images.begin());
    return held;
}

bool isDicomName(const fs::path& file) {
    return lowered(file.extension().string()) == ".dcm";
}

}  // namespace

CaseController::CaseController(Session::Services services, Tasks& tasks, Listeners listeners)
    : services_(std::move(services)),
      tasks_(tasks),
      listeners_(std::move(listeners)),
      lifetime_(tasks.post()),
      walker_(
          tasks, loading_,
          {[this](const std::shared_ptr<LoadedStudy>& loaded) { switchTo(loaded); }, listeners_.listChanged,
           listeners_.noted, listeners_.warned, listeners_.saveFailed, listeners_.withdrawn}) {}

void CaseController::open(const OpenRequest& request, const std::function<void()>& read) {
    load(
        "Opening " + request.path.filename().string(),
        [request](const Progress& progress) { return readRequest(request, progress); },
        [this, request, read](const Opened& result) {
            if (result.readers) {
                listeners_.readerNeeded(request, *result.readers);
            } else {
                result.study || result.list ? switchTo(result.study, result.list)
                                            : listeners_.seriesNeeded(request);
            }
            if (read) read();
        });
}

void CaseController::openAs(const fs::path& list, const Reader& reader) {
    const OpenRequest request{.path = list, .reader = reader.name};
    if (reader.name.empty()) return open(request);
    load(
        "Noting the reader", [list, reader](const Progress&) { storeReader(list, reader); },
        [this, request] { open(request); });
}

bool CaseController::isAnothersWork(const WorkOrigin& origin) const {
    if (std::error_code ignored; !fs::is_directory(origin.ticket.folder, ignored)) return false;
    if (origin.ticket.reader.empty()) return isBlind();
    return !walker_.list() || !walker_.list()->indexOf(origin);
}

void CaseController::checkRenaming(Label id) const {
    if (walker_.openIndex() && !walker_.list()->layout().reader.name.empty() && walker_.list()->isUsed(id))
        throw InputError("Cases have been saved with this label, and all readers share its name",
                         "Add a new label, or rename it with the list's own labels, under Cases > Readers");
}

void CaseController::requireSight() const {
    if (isBlind())
        throw InputError(singleLine(walker_.list()->layout().reader.name) +
                             " works blind to other labels and to proposals",
                         "Choose who is labelling under Cases > Readers");
}

void CaseController::correctList(const ListedFiles& chosen) {
    walker_.saveThen([this, chosen, list = walker_.list()] {
        tasks_.run(
            "Keeping the folder's layout",
            [chosen, list](const Progress&) {
                list->layout().checkCorrections(chosen);
                storeCorrections(list->layout().folder, list->layout().files, chosen);
            },
            lifetime_.guard([this, chosen, list] {
                if (chosen != list->layout().files)
                    open({.path = list->layout().folder, .reader = list->layout().reader.name});
            }));
    });
}

void CaseController::switchTo(const std::shared_ptr<LoadedStudy>& loaded,
                              const std::shared_ptr<WorkList>& list) {
    leave([=, this] {
        if (list) {
            close();
            walker_.setList(list);
        }
        loaded ? start(std::move(*loaded)) : walker_.openNextCase();
    });
}

void CaseController::leave(const std::function<void()>& then) {
    if (session_) session_->document().endGesture();
    if (!session_ || !session_->document().hasUnsavedWork()) return then();
    walker_.openIndex() ? walker_.saveThen(then) : listeners_.unsavedWork(then);
}

void CaseController::start(LoadedStudy loaded, bool restarted) {
    close();
    if (loaded.work.labelSet.empty()) loaded.work.labelSet.ensure(1);
    loaded.past = undoShelf_.take(loaded.origin);
    const Opening opening{restarted ? Warnings() : loaded.warnings,
                          loaded.prediction != nullptr,
                          !loaded.result && !loaded.work.scribbles.allZero(),
                          !loaded.recoveredFrom.empty(),
                          restarted,
                          loaded.asked};
    imageWarnings_ = opening.warnings;
    std::erase_if(imageWarnings_, [&](const std::string& text) {
        return loaded.asked.empty() || !text.starts_with(loaded.asked.back().name() + ':');
    });
    session_ = std::make_unique<Session>(std::move(loaded), services_, listeners_.session);
    sessionJob_ = Job(tasks_.post());
    walker_.setSession(session_.get());
    listeners_.sessionChanged(session_.get());
    listeners_.opened(opening);
}

void CaseController::close() {
    if (!session_) return;
    undoShelf_.put(session_->origin(), session_->document().past());
    sessionJob_.cancel();
    placing_.cancel();
    const std::unique_ptr<Session> closing = std::move(session_);
    walker_.setSession(nullptr);
    listeners_.sessionChanged(nullptr);
}

void CaseController::whenSettled(std::function<void(const SettledWork&)> then) {
    session_->refinement().whenSettled(
        [this, then = std::move(then)](const std::optional<SettledWork>& settled) {
            tasks_.attempt([&] {
                if (!settled)
                    throw std::runtime_error("That was not done, because the strokes could not be refined.");
                then(*settled);
            });
        });
}

void CaseController::showChannel(int channel) {
    const Study& study = session_->study();
    if (const int frame = study.time.frameOf(study.timePoint(), channel) + 1; frame != study.frame)
        reopen(frame, session_->origin().framesAre());
}

void CaseController::takeFramesFor(FramesAre framesAre) {
    if (framesAre != session_->origin().framesAre()) reopen(session_->study().frame, framesAre);
}

void CaseController::reopen(int frame, FramesAre framesAre) {
    const bool regroups = framesAre != session_->origin().framesAre();
    const auto requireOneFrame = [regroups](const Work& work) {
        if (regroups && work.frames().size() > 1)
            throw InputError("Channels share one set of labels, and other frames than this have labels too",
                             "Clear those frames first, or go to the one that has labels");
    };
    requireOneFrame(session_->document().work());
    load(
        std::format("Opening frame {}", frame),
        [=, now = session_->study(), images = session_->document().work().images](const Progress& progress) {
            return reopened(now, frame, framesAre, regroups ? std::optional(images) : std::nullopt, progress);
        },
        forSession([=, this](Session&, LoadedStudy read) {
            // The labels stay as they are on screen until the next stroke, which is refined on the new image.
            whenSettled([=, this, loaded = std::move(read)](const SettledWork& settled) mutable {
                requireOneFrame(settled.work);
                const Work blank = std::exchange(loaded.work, settled.work);
                if (regroups)
                    std::tie(loaded.work.frame, loaded.work.closed, loaded.work.images, loaded.work.carried) =
                        std::tuple(blank.frame, blank.closed, blank.images, false);
                if (!settled.result.coarse) loaded.result = settled.result;
                loaded.study.showTimePoint(loaded.work.frame);
                loaded.unsaved = session_->document().hasUnsavedWork() ||
                                 (regroups && settled.work.state() != FrameState::Empty);
                loaded.origin.ticket = session_->origin().ticket;
                loaded.origin.spacingSet = session_->origin().spacingSet;
                loaded.recoveredFrom = session_->journal().path();
                start(std::move(loaded), true);
            });
        }));
}

void CaseController::addImages(const fs::path& path, std::optional<int> series,
                               const AddingImages& listeners) {
    requireRoomForImage(path, session_->images().size());
    tasks_.run(
        "Reading " + path.filename().string(),
        [=, held = caseOf(*session_)](const Progress& progress) {
            return readAddition(held, path, series, progress);
        },
        forSession([=, this](Session& session, const Addition& added) {
            if (added.needsSeries) return listeners.seriesNeeded();
            if (added.apart) return listeners.misaligned(*added.apart, std::nullopt);
            if (added.images.empty())
                return listeners_.noted(path.filename().string() + " is in the case already.");
            session.document().endGesture();
            session.document().addImages(added.images);
            warn(imageWarnings_ = added.warnings);
            if (added.misalignment) listeners.misaligned(added.images[0].source, added.misalignment);
        }));
}

void CaseController::checkAlignment(
    const CaseImage& image, std::function<void(const ImageSource&, std::optional<double>)> misaligned) {
    tasks_.run(
        "Checking that " + image.name() + " lines up",
        [image, study = session_->study()](const Progress& progress) {
            return misalignmentIn(study, image, progress);
        },
        forSession([source = image.source, misaligned = std::move(misaligned)](
                       Session&, std::optional<double> distance) {
            if (distance) misaligned(source, distance);
        }));
}

void CaseController::placeImage(const std::string& title, const ImageSource& image,
                                std::function<Transform(const Study&, const Progress&)> place,
                                std::function<void(const std::string&)> then) {
    placing_ = tasks_.start(
        title,
        [held = caseOf(*session_), image, place = std::move(place)](const Progress& progress) {
            return readPlaced(held, image, place(held.study, progress.part(0, 0.8)), progress.part(0.8, 1));
        },
        forSession([this, title, then = std::move(then)](Session& session, const Addition& placed) {
            Document& document = session.document();
            document.beginGesture(title);
            for (const CaseImage& one : placed.images) {
                const bool isHeld =
                    std::ranges::count(document.work().images, one.name(), &CaseImage::name) > 0;
                isHeld ? document.moveImage(title, one) : document.addImages({one});
            }
            document.endGesture();
            const Warnings before = std::exchange(imageWarnings_, placed.warnings);
            for (const std::string& text : before) {
                if (std::ranges::count(placed.warnings, text) == 0) listeners_.withdrawn(text);
            }
            for (const std::string& text : placed.warnings) {
                if (std::ranges::count(before, text) == 0) warn({text});
            }
            then(placed.images.at(0).name());
        }));
}

void CaseController::exportLabels(const fs::path& file, const SettledWork& settled,
                                  const std::function<void()>& then) {
    const auto write = [file, settled, study = session_->study(),
                        images = session_->images()](const Progress& progress) {
        Warnings warnings =
            writeCaseLabels(file, isDicomName(file) ? study.asDicom() : study, images, settled.inTime(),
                            settled.work.labelSet, MadeBy::Person, EachPart::No, progress);
        if (settled.coarse()) warnings.push_back(file.filename().string() + " holds a coarse result.");
        return std::pair(std::move(warnings), keepsLabelsWhole(file, settled.inTime()));
    };
    auto finish = forSession([edit = settled.edit, then](Session& session, bool whole) {
        if (whole && edit != 0 && session.origin().ticket.folder.empty()) session.document().markSaved(edit);
        if (then) then();
    });
    tasks_.run("Writing " + file.filename().string(), write,
               lifetime_.guard([this, file, finish](const std::pair<Warnings, bool>& written) mutable {
                   listeners_.noted("Exported " + file.string());
                   warn(written.first);
                   finish(written.second);
               }));
}

void CaseController::exportOpenCase(DatasetRequest request) {
    const Study& study = session_->study();
    if (study.path.empty())
        throw InputError("The study has no file", "Export the image first, and open that");
    whenSettled([this, request = std::move(request), study](const SettledWork& settled) mutable {
        DatasetCase one{.name = study.name,
                        .study = study.path,
                        .series = study.series,
                        .labels = {{settled.inTime(), study.geometry()}},
                        .framesAre = session_->origin().framesAre()};
        const std::vector<CaseImage> images = session_->images();
        if (images.size() > 1 && study.channelCount() == 1) one.imageName = images.front().name();
        // Without the first image's own word, so that "p07_flair" becomes the case "p07".
        if (const ChannelName parts = lastWordOf(study.name); parts.channel == one.imageName)
            one.name = parts.stem.empty() ? studyName(study.path.parent_path()) : parts.stem;
        for (const CaseImage& image : std::span(images).subspan(1)) one.images.push_back(image.source);
        request.folder = study.path.parent_path();
        request.labels = settled.work.labelSet;
        request.cases = {std::move(one)};
        if (settled.coarse()) warn({"The data set holds a coarse result."});
        writeDataset(request.out,
                     [request](const Progress& progress) { return limn::exportDataset(request, progress); });
    });
}

void CaseController::exportDataset(DatasetRequest request, OnlyDone onlyDone) {
    if (const auto& list = walker_.list(); list && isSamePlace(list->layout().folder, request.folder))
        request.reader = list->layout().reader.name;
    // Otherwise a done case that has been edited since would go to training as it was.
    walker_.saveThen([=, this] {
        writeDataset(request.out,
                     [=](const Progress& progress) { return exportList(request, onlyDone, progress); });
    });
}

void CaseController::writeDataset(const fs::path& out,
                                  const std::function<DatasetSummary(const Progress&)>& write) {
    tasks_.run("Writing " + out.filename().string(), write,
               lifetime_.guard([this, out](const DatasetSummary& summary) {
                   listeners_.noted(std::format("Exported {} training and {} test cases to {}",
                                                summary.trainingCases, summary.testCases, out.string()));
                   warn(summary.warnings);
                   warn(summary.passedOver);
               }));
}

void CaseController::warn(const Warnings& warnings) const {
    for (const std::string& warning : warnings) listeners_.warned(warning);
}

}  // namespace limn
