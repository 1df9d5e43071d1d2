#include "core/proposals/list_course.h"

#include <random>

#include "core/io/import_labels.h"
#include "core/io/study_folder.h"
#include "core/proposals/model_images.h"
#include "core/volume/objects.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

namespace fs = std::filesystem;

/// The other cases come in another order each time, as a run may not reach them all.
constexpr std::ptrdiff_t kNewestFirst = 4;

/// The first sets which images all must have, so it is one that has the usual number of files.
std::vector<std::size_t> doneInOrder(const ListReader& reader, std::mt19937& random) {
    const FolderLayout& layout = reader.layout();
    std::vector<std::pair<fs::file_time_type, std::size_t>> dated;
    std::map<std::size_t, int> casesWithFiles;
    for (const auto& [index, time] : reader.finishedTimes()) {
        dated.emplace_back(time, index);
        ++casesWithFiles[layout.cases[index].images.size()];
    }
    std::ranges::sort(dated, std::greater());
    std::vector<std::size_t> order(dated.size());
    std::ranges::transform(dated, order.begin(), [](const auto& entry) { return entry.second; });
    std::shuffle(order.begin() + std::min(kNewestFirst, std::ssize(order)), order.end(), random);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) {
        const std::size_t files = layout.cases[index].images.size();
        return std::pair(casesWithFiles[files], files);
    });
    return order;
}

void keepObjects(Lesson& lesson, const LabelSet& names, const std::optional<Box>& region, bool alone) {
    std::set<Label> ids;
    for (const auto& entry : objectsOf(lesson.labels, names)) ids.insert(entry.first);
    lesson.labels =
        names.objects() ? only(lesson.labels[names.objects()->layer], ids) : Flattened(lesson.labels).labels;
    Box box;
    for (const auto& entry : lesson.labels.census()) box = box.united(entry.second.box);
    if (region) box = region->intersected(lesson.labels[0].box());
    if ((region || alone) && !box.empty()) lesson.finished = box;
    if (region && box.empty()) lesson.labels = LabelLayers(lesson.labels.size());
}

}  // namespace

ListReader::ListReader(const fs::path& folder, const Progress& progress)
    : layout_(FolderLayout::read(folder, progress)), store_(layout_.folder, layout_.regions) {
    if (!layout_.isWorkList())
        throw InputError(folder, "This is no folder of studies", "Give the folder that holds the cases");
    marks_ = store_.marksOf(layout_.cases);
    labels_ = store_.labels().value_or(FolderLabels{layout_.declaredLabels}).labels;
}

bool ListReader::isDone(std::size_t index) const {
    const CaseMarks& marks = marksOf(index);
    return marks.hasFinal && !marks.unfinished && !marks.flagged;
}

std::map<std::size_t, fs::file_time_type> ListReader::finishedTimes() const {
    std::map<std::string, fs::file_time_type> newest;
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(layout_.folder / "labels/final", absent)) {
        fs::file_time_type& time =
            newest.try_emplace(studyName(entry.path()), fs::file_time_type::min()).first->second;
        time = std::max(time, entry.last_write_time(absent));
    }
    std::map<std::size_t, fs::file_time_type> times;
    for (std::size_t index = 0; index < marks_.size(); ++index) {
        if (isDone(index)) times[index] = newest[layout_.cases[index].name];
    }
    return times;
}

LoadedStudy ListReader::readImages(std::size_t index) const {
    const CaseFiles& files = layout_.cases.at(index);
    LoadedStudy loaded = store_.openStudyOf(files, {});
    if (marksOf(index).hasSavedWork) store_.addWork(loaded, files, labels_, {});
    return loaded;
}

LoadedStudy ListReader::readFinished(std::size_t index) {
    const CaseFiles& files = layout_.cases.at(index);
    LoadedStudy loaded = store_.openStudyOf(files, {});
    store_.addWork(loaded, files, labels_, {});
    Work& work = loaded.work;
    const fs::path file = findLabels(layout_.folder, "final", files.name).value_or("");
    if (loaded.prediction)
        throw InputError(file, "It holds scores, and no labels", "Open the case, and mark it as done");
    if (loaded.result) {
        work.labels = loaded.result->labels;
    } else if (!work.scribbles.allZero()) {
        work.labels = repacked(importLabels(file, loaded.study).voxels, work.labelSet);
    }
    for (const LabelInfo& label : work.labelSet) {
        if (!labels_.knows(label.id) || labels_.describe(label.id).name == LabelInfo::standard(label.id).name)
            labels_.put(label);
    }
    return loaded;
}

Course courseOf(ListReader& reader, const std::optional<Model>& start, Warnings& warnings,
                const ObjectChoice& objects) {
    const FolderLayout& layout = reader.layout();
    Course course;
    if (const LabelInfo* kind = reader.labels().objects(); kind || objects.allIds)
        course.objects = kind ? kind->name : "Objects";
    const std::optional ofObjects = course.objects ? std::optional(objects) : std::nullopt;
    const bool alone = reader.finishedTimes().size() == 1;
    const auto names =
        std::make_shared<std::vector<std::string>>(start ? imageNamesOf(*start) : std::vector<std::string>());
    const auto anyRead = std::make_shared<bool>(false);
    const auto readerOf = [&](std::size_t index) -> LessonReader {
        return [&reader, &warnings, names, anyRead, index, ofObjects, alone]() -> std::optional<Lesson> {
            const bool done = reader.isDone(index);
            std::vector<CaseImage> images;
            try {
                LoadedStudy loaded = done ? reader.readFinished(index) : reader.readImages(index);
                images = imagesOf(loaded.study, loaded.work);
                if (names->empty())
                    std::ranges::transform(images, std::back_inserter(*names), &CaseImage::name);
                Lesson lesson{arranged(images, *names, loaded.warnings),
                              done ? loaded.work.labels : LabelLayers(), reader.labels()};
                if (done && ofObjects) keepObjects(lesson, loaded.work.labelSet, ofObjects->region, alone);
                if (done) std::ranges::move(loaded.warnings, std::back_inserter(warnings));
                *anyRead = true;
                return lesson;
            } catch (const InputError& error) {
                if (!images.empty() && !*anyRead) throw;  // the model to start from has other images
                if (done)
                    warnings.push_back(reader.layout().cases[index].name + " is not learned from. " +
                                       error.what());
                return std::nullopt;
            }
        };
    };

    std::mt19937 random(start ? start->steps : 0);
    std::ranges::transform(doneInOrder(reader, random), std::back_inserter(course.finished), readerOf);
    if (course.finished.empty()) {
        throw InputError(
            layout.folder, "No case is finished, so there is nothing to learn from",
            "Mark a case as done in the window, or put its labels in labels/final/ under its name");
    }
    for (std::size_t index = 0; index < layout.cases.size(); ++index) {
        if (!reader.isDone(index)) course.unfinished.push_back(readerOf(index));
    }
    std::ranges::shuffle(course.unfinished, random);
    return course;
}

}  // namespace limn
