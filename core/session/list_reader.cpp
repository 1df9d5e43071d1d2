#include "core/session/list_reader.h"

#include <algorithm>
#include <iterator>

#include "core/volume/overlap.h"

namespace limn {

ListReader::ListReader(FolderLayout layout, const Progress& progress)
    : layout_(std::move(layout)),
      store_(layout_),
      records_(store_.records().readAll({}, progress.stop)),
      usualFramesAre_(store_.usualFramesAre(records_)),
      labels_(store_.labels().labels),
      passedOver_(layout_.passedOver()) {
    layout_.requireCasesIfVolumes();
    if (!layout_.isWorkList())
        throw InputError(layout_.folder, "This is no folder of studies",
                         "Give the folder that holds the cases");
    std::ranges::copy(records_.passedOver, std::back_inserter(passedOver_));
}

LoadedStudy ListReader::readImages(std::size_t index) const {
    const CaseFiles& files = layout_.cases.at(index);
    LoadedStudy loaded =
        store_.openStudyOf(files, recordOf(index), usualFramesAre_, LoadedStudy::IfUnfit::Throw, {});
    if (recordOf(index).work) store_.addWork(loaded, files, recordOf(index), labels_, {});
    return loaded;
}

LoadedStudy ListReader::readLabelled(std::size_t index) {
    const CaseFiles& files = layout_.cases.at(index);
    const CaseRecord& record = recordOf(index);
    LoadedStudy loaded = store_.openStudyOf(files, record, usualFramesAre_, LoadedStudy::IfUnfit::Throw, {});
    store_.addWork(loaded, files, record, labels_, {});
    Work& work = loaded.work;
    const std::filesystem::path file =
        record.labels() ? record.labels()->files[0].path : store_.records().workFileOf(files);
    if (loaded.prediction)
        throw InputError(file, "It holds scores, and no labels", "Open the case, and mark it as done");
    if (!loaded.suspicion.empty())
        throw InputError(file, loaded.suspicion, "Put the case's labels there instead");
    Snapshot now = Snapshot::of(std::move(work), std::move(loaded.result));
    std::optional<LabelsInTime> final;
    now.forEachFrame([&] {
        if (!now.resultIsCurrent) {
            if (record.unfinished || !record.labels())
                throw InputError(file, "Its labels have not been worked out yet",
                                 "Open the case, and save it");
            if (!final)
                final = importLabelFiles(record.labels()->files, loaded.study, now.work.labelSet).frames();
            now.result.labels = repacked(final->at(now.work.frame).voxels, now.work.labelSet);
        }
        now.work.carried = now.work.state() == FrameState::Carried;
        now.work.labels = now.result.labels;
        now.work.scribbles = LabelLayers(now.work.labels.size());
        now.forgetResult();
    });
    work = std::move(now.work);
    loaded.result.reset();
    const LabelsInTime frames = labelsInTime(work, work.labels);
    if (const auto drawn = std::ranges::find_if(frames, &FrameLabels::isDrawn); drawn != frames.end())
        loaded.showTimePoint(static_cast<int>(drawn - frames.begin()));
    for (const LabelInfo& label : work.labelSet) {
        // An id with no name is not worth a row in every later case's table.
        if (label.name == LabelInfo::standard(label.id).name) continue;
        if (!labels_.knows(label.id) || labels_.describe(label.id).name == LabelInfo::standard(label.id).name)
            labels_.put(label);
    }
    return loaded;
}

bool ListReader::attempt(std::size_t index, const std::function<void()>& use) {
    const std::string start = layout_.cases.at(index).name + " is passed over. ";
    try {
        if (const std::optional<InputError>& problem = recordOf(index).problem) throw InputError(*problem);
        use();
        return true;
    } catch (const InputError& error) {
        passedOver_.push_back(start + error.what());
    } catch (const std::bad_alloc&) {
        passedOver_.push_back(start + "There is not enough memory for it. Crop it, or use a larger machine.");
    }
    return false;
}

}  // namespace limn
