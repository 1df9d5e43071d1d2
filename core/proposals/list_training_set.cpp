#include "core/proposals/list_training_set.h"

#include <random>
#include <utility>

#include "core/proposals/model_images.h"
#include "core/proposals/public_names.h"
#include "core/proposals/stack_cases.h"
#include "core/volume/objects.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

/// The other cases come in another order each time, as a run may not reach them all.
constexpr std::ptrdiff_t kNewestFirst = 4;

/// The first sets which images all must have, so it is one that has the usual number of files.
std::vector<std::size_t> doneInOrder(const ListReader& reader, std::mt19937& random) {
    const FolderLayout& layout = reader.layout();
    std::vector<std::size_t> order;
    std::map<std::size_t, int> casesWithFiles;
    for (std::size_t index = reader.size(); index-- > 0;) {
        if (!reader.isDone(index)) continue;
        order.push_back(index);
        ++casesWithFiles[layout.cases[index].images.size()];
    }
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t index) { return reader.recordOf(index).final->made.time; });
    std::shuffle(order.begin() + std::min(kNewestFirst, std::ssize(order)), order.end(), random);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) {
        const std::size_t files = layout.cases[index].images.size();
        return std::pair(casesWithFiles[files], files);
    });
    return order;
}

void keepNamesPrivate(TrainingCase& trainingCase, const Study& study, const FolderLayout& layout) {
    for (std::size_t number = 0; CaseImage& image : trainingCase.images)
        image.source.name = publicImageName(image.name(), number++, layout, study.patientWords());
    for (LabelInfo label : LabelSet(trainingCase.names)) {
        label.name = publicLabelName(label.name, layout);
        trainingCase.names.put(std::move(label));
    }
}

void keepObjects(TrainingCase& trainingCase, const LabelSet& names, const std::optional<Box>& region,
                 bool alone) {
    std::set<Label> ids;
    for (const auto& entry : objectsOf(trainingCase.labels, names)) ids.insert(entry.first);
    trainingCase.labels = names.objects() ? only(trainingCase.labels[names.objects()->layer], ids)
                                          : Flattened(trainingCase.labels).labels;
    Box box;
    for (const auto& entry : trainingCase.labels.census()) box = box.united(entry.second.box);
    if (region) box = region->intersected(trainingCase.labels[0].box());
    if ((region || alone) && !box.empty()) trainingCase.finished = box;
    if (region && box.empty()) trainingCase.labels = LabelLayers(trainingCase.labels.size());
}

/// Reads a list's cases as training cases that all have the same images.
class TrainingCaseSource : public std::enable_shared_from_this<TrainingCaseSource> {
public:
    TrainingCaseSource(ListReader& reader, Warnings& warnings, std::vector<std::string> names,
                       const std::optional<ObjectChoice>& objects, bool alone)
        : reader_(reader), warnings_(warnings), names_(std::move(names)), objects_(objects), alone_(alone) {}

    /// With no time point: the first that is finished, which lists the others.
    std::optional<TrainingCase> read(std::size_t index, std::optional<int> point) {
        const bool done = reader_.isDone(index);
        std::optional<LoadedStudy> loaded;
        if (auto last = std::exchange(last_, std::nullopt); last && last->first == index)
            loaded = std::move(last->second);
        if (!loaded && !reader_.attempt(index, [&] {
                loaded = done ? reader_.readLabelled(index) : reader_.readImages(index);
            }))
            return std::nullopt;
        if (point) loaded->showTimePoint(*point);
        const Work& work = loaded->work;
        if (done && work.state() == FrameState::Carried) return std::nullopt;
        const std::vector<CaseImage> images = imagesOf(loaded->study, work);
        if (names_.empty()) std::ranges::transform(images, std::back_inserter(names_), &CaseImage::name);
        TrainingCase trainingCase{.labels = done ? work.labels : LabelLayers(), .names = reader_.labels()};
        const auto arrange = [&] { trainingCase.images = arranged(images, names_, loaded->warnings); };
        // If the first case does not fit, the model to start from has other images.
        if (!std::exchange(anyRead_, true)) {
            arrange();
        } else if (!reader_.attempt(index, arrange)) {
            return std::nullopt;
        }
        for (CaseImage& image : trainingCase.images) image.inTime.reset();
        keepNamesPrivate(trainingCase, loaded->study, reader_.layout());
        if (done && objects_) keepObjects(trainingCase, work.labelSet, objects_->region, alone_);
        if (!reader_.attempt(index, [&] { fitIntoMemory(trainingCase); })) return std::nullopt;
        if (!done) return trainingCase;
        if (point) {
            last_.emplace(index, std::move(*loaded));
            return trainingCase;
        }
        std::ranges::move(loaded->warnings, std::back_inserter(warnings_));
        for (const Work* other : work.frames()) {
            if (other != &work && other->state() == FrameState::Drawn)
                trainingCase.more.emplace_back([self = shared_from_this(), index, frame = other->frame] {
                    return self->read(index, frame);
                });
        }
        return trainingCase;
    }

private:
    ListReader& reader_;
    Warnings& warnings_;
    std::vector<std::string> names_;
    std::optional<ObjectChoice> objects_;
    bool alone_, anyRead_ = false;
    /// A case's further time points are asked for in a row, so it is read once for all.
    std::optional<std::pair<std::size_t, LoadedStudy>> last_;
};

}  // namespace

TrainingSet trainingSetOf(ListReader& reader, const std::optional<Model>& start, Warnings& warnings,
                          const ObjectChoice& objects) {
    const FolderLayout& layout = reader.layout();
    TrainingSet trainingSet;
    if (const LabelInfo* kind = reader.labels().objects(); kind || objects.allIds)
        trainingSet.objects = kind ? kind->name : "Objects";
    const std::optional ofObjects = trainingSet.objects ? std::optional(objects) : std::nullopt;
    std::mt19937 random(start ? start->steps : 0);
    const std::vector<std::size_t> finished = doneInOrder(reader, random);
    const auto source = std::make_shared<TrainingCaseSource>(
        reader, warnings, start ? imageNamesOf(*start) : std::vector<std::string>(), ofObjects,
        finished.size() == 1);
    const auto readerOf = [&](std::size_t index) -> TrainingCaseReader {
        return [source, index] { return source->read(index, std::nullopt); };
    };
    std::ranges::transform(finished, std::back_inserter(trainingSet.finished), readerOf);
    if (trainingSet.finished.empty()) {
        throw InputError(
            layout.folder, "No case is finished, so there is nothing to learn from",
            "Mark a case as done in the window, or put its labels in labels/final/ under its name");
    }
    for (std::size_t index = 0; index < layout.cases.size(); ++index) {
        // A run may not reach them all, so one that is known to be unfit is named now.
        if (!reader.isDone(index) && reader.attempt(index, [] {}))
            trainingSet.unfinished.push_back(readerOf(index));
    }
    std::ranges::shuffle(trainingSet.unfinished, random);
    return trainingSet;
}

}  // namespace limn
