#include "core/cases/snapshots.h"

#include <format>

#include "core/io/labels/name_matching.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"
#include "core/session/layout/folder_search.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

/// The ids of the labels that were asked for. A case may well lack one, but a name that it does not know is
/// likelier to be a slip.
std::set<Label> idsOf(const std::vector<std::string>& asked, const LoadedStudy& loaded, Warnings& warnings) {
    const LabelSet& names = loaded.work.labelSet;
    const Census census = loaded.work.labels.census();
    std::set<Label> ids;
    for (const std::string& text : asked) {
        const auto isMeant = [&](Label id) {
            const std::string name = names.isObject(id) ? names.objects()->name : names.describe(id).name;
            return parseWhole(text) == id || lowered(name) == lowered(text) ||
                   (!nameKeyOf(text).empty() && nameKeyOf(name) == nameKeyOf(text));
        };
        bool found = false;
        for (const auto& entry : census) {
            if (!isMeant(entry.first)) continue;
            ids.insert(entry.first);
            found = true;
        }
        if (found) continue;
        if (loaded.origin.ticket.folder.empty() && std::ranges::none_of(names, isMeant, &LabelInfo::id))
            throw InputError(loaded.study.path, "It has no label " + singleLine(text),
                             "Give the name or the id of one that it has");
        warnings.push_back(singleLine(loaded.study.name) + " has no voxel of " + singleLine(text) + ".");
    }
    return ids;
}

/// Slices that are ready to be drawn.
struct Snapshots {
    Snapshots(const LoadedStudy& loaded, const SnapshotRule& rule, Warnings& warnings) {
        if (loaded.prediction)
            throw InputError(loaded.study.path, "Its labels are class scores",
                             "Turn them into labels with limn-cli refine --prior");
        SliceFraming framing{loaded.work.labels, {}, rule.whole};
        if (!rule.labels.empty())
            framing.labels =
                framing.labels.mapped([ids = idsOf(rule.labels, loaded, warnings)](
                                          const LabelVolume& layer, int) { return only(layer, ids); });
        for (const CaseImage& image : imagesOf(loaded.study, loaded.work)) {
            if (rule.fused || framing.images.empty())
                framing.images.push_back(ImageLook::of(image, static_cast<int>(framing.images.size())));
        }
        if (rule.window) framing.images[0].window = *rule.window;
        // A label that was hidden when the case was saved must not go unchecked.
        LabelSet names = loaded.work.labelSet;
        for (LabelInfo label : loaded.work.labelSet) {
            label.visible = true;
            names.put(std::move(label));
        }
        subject = subjectOf(loaded.study, framing.labels, names);
        std::vector<ViewPlane> planes;
        for (const Orientation orientation : kOrientations) {
            if (!rule.plane || rule.plane == orientation)
                planes.emplace_back(loaded.study.geometry(), orientation);
        }
        // A single slice has nothing to show from the side.
        const auto flat = std::ranges::find(planes, 1, &ViewPlane::sliceCount);
        if (flat != planes.end()) planes = {*flat};
        panels = rule.slices > 1 ? framing.montage(planes[0], rule.slices) : framing.bestSlices(planes);
    }

    FigureSubject subject;
    std::vector<SlicePanel> panels;
};

LoadedStudy caseToShow(const ListSnapshots& all, std::size_t index,
                       const std::vector<std::filesystem::path>& labelFiles) {
    if (all.labels.empty()) return all.list.readLabelled(index);
    const std::string& name = all.list.layout().cases[index].name;
    const auto file = std::ranges::find(labelFiles, name, studyName);
    if (file == labelFiles.end())
        throw InputError(all.labels, "It has no file of that case's name", "Add one, or leave --labels out");
    LoadedStudy loaded = all.list.readImages(index);
    loaded.origin.ticket.folder = all.list.layout().folder;
    loaded.work.labelSet = all.list.labels();
    loaded.addPrior({{*file}});
    return loaded;
}

/// Calls use(index, case) for each that can be read.
void forEachCase(const ListSnapshots& all, Warnings& warnings,
                 const std::function<void(std::size_t, const LoadedStudy&)>& use) {
    const std::vector<std::filesystem::path> labelFiles = labelFilesIn(all.labels);
    for (std::size_t index = 0; index < all.list.size(); ++index) {
        all.list.attempt(index, [&] {
            const LoadedStudy loaded = caseToShow(all, index, labelFiles);
            warnings.insert(warnings.end(), loaded.warnings.begin(), loaded.warnings.end());
            use(index, loaded);
        });
    }
}

}  // namespace

FigureSubject subjectOf(const Study& study, LabelLayers labels, const LabelSet& names) {
    return {.labels = std::move(labels),
            .names = names,
            .unit = unitFor(study.geometry(), study.spacingKnown),
            .orientationKnown = study.orientationKnown,
            .patientWords = study.patientWords()};
}

Bitmap snapshotOf(const LoadedStudy& loaded, const SnapshotRule& rule, Warnings& warnings) {
    const Snapshots shots(loaded, rule, warnings);
    const Sheet sheet = sheetFor(shots.panels, rule.width);
    return sheet.assemble(drawSlices(shots.subject, shots.panels, sheet), Sheet::Legend::Yes, warnings);
}

int ListSnapshots::writeEach(const std::filesystem::path& folder, const OutputGuard& guard,
                             Warnings& warnings) const {
    int written = 0;
    forEachCase(*this, warnings, [&](std::size_t index, const LoadedStudy& loaded) {
        const std::filesystem::path file = folder / (list.layout().cases[index].name + ".png");
        guard.check(file, Output::Other);
        const Bitmap figure = snapshotOf(loaded, rule, warnings);
        makeFolder(std::filesystem::absolute(folder));
        figure.writePng(file);
        ++written;
    });
    return written;
}

Bitmap ListSnapshots::overview(Warnings& warnings) const {
    // Every case gets tiles of one shape, whatever its own.
    const int across = rule.slices > 1 ? std::min(rule.slices, 4) : (rule.plane ? 1 : 3),
              down = rule.slices > 1 ? (rule.slices + across - 1) / across : 1;
    const Sheet one(across * down, across, 1, rule.width);
    const Sheet whole = one.repeated(static_cast<int>(list.size()));
    std::vector<Tile> tiles;
    forEachCase(*this, warnings, [&](std::size_t index, const LoadedStudy& loaded) {
        const Snapshots shots(loaded, rule, warnings);
        const std::vector<Tile> slices = drawSlices(shots.subject, shots.panels, one);
        Tile& tile = tiles.emplace_back(Bitmap(whole.tileWidth(), whole.tileHeight()));
        const Bitmap picture = one.assemble(slices, Sheet::Legend::No, warnings);
        tile.picture.paste(0, whole.tileHeight() - picture.height, picture);
        for (const Tile& slice : slices)
            tile.labels.insert(tile.labels.end(), slice.labels.begin(), slice.labels.end());
        const std::string& name = list.layout().cases[index].name;
        const auto isIn = [low = lowered(name)](const std::string& word) {
            return word.size() > 2 && low.find(word) != std::string::npos;
        };
        const CaseRecord& record = list.recordOf(index);
        tile.caption = !named || std::ranges::any_of(shots.subject.patientWords, isIn)
                           ? std::format("Case {}", index + 1)
                           : name;
        if (labels.empty())
            tile.caption += std::format(" ({})", record.state() == CaseState::New && record.proposed
                                                     ? "proposal"
                                                     : nameOf(record.state()));
    });
    if (tiles.empty())
        throw InputError(list.layout().folder, "No case can be shown", "Mend what the warnings name");
    return whole.assemble(tiles, Sheet::Legend::Yes, warnings);
}

}  // namespace limn
