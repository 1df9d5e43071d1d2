#include "core/session/work_list.h"

#include <algorithm>
#include <utility>

#include "core/io/case_images.h"
#include "core/io/open_study.h"
#include "core/platform/free_memory.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

/// Enough for voxels of any usual type twice over while they are read, and as much again to spare.
constexpr std::int64_t kPreloadBytesPerVoxel = 16;
/// More than one, since a load may be given up and the open case stay.
constexpr std::size_t kEditorsRemembered = 16;

CaseToSave withFolderIds(CaseToSave toSave, const EditorLabels& editor) {
    Work& work = toSave.work;
    work.labelSet = editor.inFolder(work.labelSet);
    const auto renumber = [&](Work& frame) {
        frame.labels = renumbered(frame.labels, editor.ids);
        frame.scribbles = renumbered(frame.scribbles, editor.ids);
        for (CheckedSlice checked : std::exchange(frame.checked, {})) {
            if (editor.ids.contains(checked.label)) checked.label = editor.ids.at(checked.label);
            frame.checked.insert(checked);
        }
    };
    renumber(work);
    for (std::shared_ptr<const Snapshot>& closed : work.closed) {
        if (!closed) continue;
        Snapshot frame = *closed;
        renumber(frame.work);
        frame.result.labels = renumbered(frame.result.labels, editor.ids);
        closed = std::make_shared<const Snapshot>(std::move(frame));
    }
    if (toSave.result) toSave.result->labels = renumbered(toSave.result->labels, editor.ids);
    return toSave;
}

bool fitsInMemory(const CaseFiles& files, const Progress& progress) {
    std::int64_t largest = 0, images = std::ssize(files.images);
    for (const SeriesSummary& series : listSeries(files.study, Thumbnails::No, progress)) {
        largest = std::max(largest, series.size.count());
        images += series.frameCount;
    }
    return largest * images <= freeHostMemory() / kPreloadBytesPerVoxel;
}

}  // namespace

WorkList::WorkList(FolderLayout layout)
    : layout_(std::move(layout)), store_(layout_), records_(store_.records().readAll()), problems_(size()) {
    store_.labels();
}

CaseStatus WorkList::status(std::size_t index) const {
    const std::scoped_lock lock(mutex_);
    const CaseRecord& record = records_.cases.at(index);
    return {record.state(), record.problem ? record.problem->what() : problems_.at(index),
            record.verdict.review};
}

CaseRecord WorkList::record(std::size_t index) const {
    const std::scoped_lock lock(mutex_);
    return records_.cases.at(index);
}

Warnings WorkList::passedOver() const {
    Warnings sentences = layout_.passedOver();
    const std::scoped_lock lock(mutex_);
    sentences.insert(sentences.end(), records_.passedOver.begin(), records_.passedOver.end());
    return sentences;
}

std::size_t WorkList::count(CaseState state) const {
    const std::scoped_lock lock(mutex_);
    return std::ranges::count(records_.cases, state, &CaseRecord::state);
}

std::optional<std::size_t> WorkList::indexOf(const WorkOrigin& origin) const {
    const auto found = std::ranges::find(layout_.cases, origin.ticket.name, &CaseFiles::name);
    if (origin.ticket.folder != layout_.folder || origin.ticket.reader != layout_.reader.name ||
        found == layout_.cases.end())
        return std::nullopt;
    return found - layout_.cases.begin();
}

std::optional<std::size_t> WorkList::nextToDo(std::optional<std::size_t> after) const {
    std::optional<std::size_t> next;
    for (std::size_t step = after ? 1 : 0; step < size(); ++step) {
        const std::size_t index = (after.value_or(0) + step) % size();
        const auto [state, problem, review] = status(index);
        const bool toDo = problem.empty() && state != CaseState::Done && state != CaseState::Flagged;
        if (toDo && (!next || priorityOf(index) > priorityOf(*next))) next = index;
    }
    return next;
}

void WorkList::setPriorities(std::vector<double> priorities) {
    const std::scoped_lock lock(mutex_);
    priorities_ = std::move(priorities);
}

double WorkList::priorityOf(std::size_t index) const {
    const std::scoped_lock lock(mutex_);
    return index < priorities_.size() ? priorities_[index] : 0;
}

bool WorkList::isUsed(Label id) const {
    const std::scoped_lock lock(mutex_);
    return used_.contains(id);
}

LoadedStudy WorkList::load(std::size_t index, const Progress& progress) {
    const CaseFiles& files = layout_.cases.at(index);
    const auto [labels, used] = store_.labels();
    try {
        std::optional<LoadedStudy> loaded = takePreloaded(index, progress);
        const CaseRecord record = store_.records().read(files);
        if (!loaded)
            loaded = store_.openStudyOf(files, record, usualFramesAre(), LoadedStudy::IfUnfit::Warn,
                                        progress.part(0, 0.8));
        store_.addWork(*loaded, files, record, labels, progress.part(0.8, 1));
        loaded->checkEvidence();
        remember(loaded->origin.ticket.editor, EditorLabels::opened(labels, loaded->work.labelSet));
        const std::scoped_lock lock(mutex_);
        used_ = used;
        problems_[index].clear();
        records_.cases[index] = record;
        records_.stamps[index].reset();
        return std::move(*loaded);
    } catch (const InputError& error) {
        const std::scoped_lock lock(mutex_);
        problems_[index] = error.what();
        throw;
    }
}

void WorkList::preload(std::size_t index) {
    std::optional<Preload> replaced;  // declared first, so that it is waited for without the mutex
    const std::scoped_lock lock(mutex_);
    if (preload_ && preload_->index == index) return;
    std::packaged_task<std::optional<ReadAhead>(std::stop_token)> read(
        [this, &files = layout_.cases.at(index)](const std::stop_token& stop) -> std::optional<ReadAhead> {
            try {
                std::optional<StudyStamp> stamp = store_.stampOf(files, stop);
                if (!stamp || !fitsInMemory(files, {stop})) return std::nullopt;
                const std::optional<FramesAre> usual = usualFramesAre();
                return ReadAhead{std::move(*stamp), usual,
                                 store_.openStudyOf(files, store_.records().read(files), usual,
                                                    LoadedStudy::IfUnfit::Warn, {stop})};
            } catch (const std::exception&) {
                return std::nullopt;  // load() tries again, and reports
            }
        });
    auto future = read.get_future();
    replaced = std::exchange(preload_, Preload{index, std::move(future), std::jthread(std::move(read))});
}

void WorkList::awaitPreload() const {
    std::unique_lock lock(mutex_);
    if (!preload_) return;
    const auto read = preload_->read;
    lock.unlock();
    read.wait();
}

Warnings WorkList::save(const CaseToSave& edited, Finished finished, Overwrite overwrite,
                        const Progress& progress) {
    const std::optional<std::size_t> index = indexOf(edited.origin);
    if (!index) throw std::invalid_argument("the work is of no case of this list");
    const FileLock otherInstances = store_.records().lock();
    FolderLabels folder = store_.labels();
    const std::string& name = edited.origin.ticket.editor;
    EditorLabels editor =
        labelsOf(name).value_or(EditorLabels::recovered(folder.labels, edited.work.labelSet));
    Warnings warnings = editor.keepApart(edited.work.labelSet, folder.labels);
    const CaseToSave toSave = withFolderIds(edited, editor);
    const Work& work = toSave.work;
    std::ranges::move(store_.save(layout_.cases[*index], toSave, finished, overwrite, progress),
                      std::back_inserter(warnings));
    readRecords();

    std::ranges::move(folder.change(editor.known, work.labelSet), std::back_inserter(warnings));
    for (const Work* frame : work.frames()) {
        for (const LabelLayers* volume : {&frame->labels, &frame->scribbles}) {
            for (const auto& entry : volume->census())
                folder.used.insert(work.labelSet.isObject(entry.first) ? work.labelSet.objects()->id
                                                                       : entry.first);
        }
    }
    folder.used.erase(kBackgroundStroke);
    writeFolderLabels(layout_.folder, folder);
    editor.known = work.labelSet;
    remember(name, std::move(editor));
    const std::scoped_lock lock(mutex_);
    used_ = std::move(folder.used);
    return warnings;
}

void WorkList::setFlagged(std::size_t index, bool flagged) {
    store_.records().change(layout_.cases.at(index), [&](CaseRecord& record) { record.flagged = flagged; });
    readRecords();
}

void WorkList::sendBack(std::size_t index) {
    store_.records().change(layout_.cases.at(index), [](CaseRecord& record) {
        record.verdict = {.review = Review::SentBack, .given = Signature::now()};
    });
    readRecords();
}

Notes WorkList::changeNotes(std::size_t index, const std::function<void(Notes&)>& change) {
    const CaseFiles& files = layout_.cases.at(index);
    if (!change) return store_.records().read(files).notes;
    return store_.records().change(files, [&](CaseRecord& record) { change(record.notes); }).notes;
}

std::optional<FramesAre> WorkList::usualFramesAre() const {
    std::unique_lock lock(mutex_);
    const Records records = records_;
    lock.unlock();
    return store_.usualFramesAre(records);
}

void WorkList::readRecords() {
    const std::scoped_lock oneAtATime(readingRecords_);
    std::unique_lock lock(mutex_);
    Records records = records_;
    lock.unlock();
    records = store_.records().readAll(records);
    lock.lock();
    records_ = std::move(records);
}

std::optional<EditorLabels> WorkList::labelsOf(const std::string& editor) const {
    const std::scoped_lock lock(mutex_);
    for (const auto& [name, labels] : editors_) {
        if (name == editor) return labels;
    }
    return std::nullopt;
}

void WorkList::remember(const std::string& editor, EditorLabels labels) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(editors_, [&](const auto& entry) { return entry.first == editor; });
    editors_.emplace_back(editor, std::move(labels));
    if (editors_.size() > kEditorsRemembered) editors_.pop_front();
}

std::optional<LoadedStudy> WorkList::takePreloaded(std::size_t index, const Progress& progress) {
    std::unique_lock lock(mutex_);
    std::optional<Preload> taken = std::exchange(preload_, std::nullopt);
    lock.unlock();
    if (!taken || taken->index != index) return std::nullopt;
    const std::stop_callback passOn(progress.stop, [&] { taken->thread.request_stop(); });
    std::optional<ReadAhead> read = taken->read.get();
    if (!read || read->usual != usualFramesAre() ||
        read->stamp != store_.stampOf(layout_.cases[index], progress.stop))
        return std::nullopt;
    return std::move(read->study);
}

}  // namespace limn
