#include "core/io/arrays/array_paths.h"
#include "core/io/arrays/array_reader.h"
#include "core/io/arrays/atomic_folder.h"
#include "core/io/arrays/consolidated_metadata.h"
#include "core/io/arrays/containers.h"
#include "core/io/arrays/ome_image.h"
#include "core/io/arrays/ome_plan.h"
#include "core/io/folder_entries.h"
#include "core/io/study_folder.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

/// The share of the work that flushing takes.
constexpr double kZarrFlushShare = 0.05;

/// Each level is made from the one before it as that was written, so no level is ever held in memory.
void writeZarrFrame(const AtomicFolder& out, const fs::path& destination, const OmePlan& plan,
                    const OutgoingVolume& volume, int number, const Progress& progress) {
    ArrayFrame frame = firstFrameOf(plan.axes);
    for (int rest = number; const auto& [letter, count] : plan.frames) {  // c comes first, and runs fastest
        frame.at[plan.axes.find(letter)] = rest % count;
        rest /= count;
    }
    std::vector<double> work{0};
    for (std::size_t level = 0; level < plan.levels.size(); ++level)
        work.push_back(work.back() +
                       static_cast<double>(plan.levels[level == 0 ? 0 : level - 1].size.count()));

    ChunkSupply supply = ChunkSupply::of(volume, number);
    for (std::size_t level = 0; level < plan.levels.size(); ++level) {
        if (level > 0) supply = coarserSupply(std::move(supply), plan.levels[level], volume.isLabels);
        const ZarrLayout layout = plan.layoutOf(level, {}, volume);
        const Size3 chunk = frame.pick(layout.chunk);
        const auto store = [&](const Index3& cell, std::span<const std::byte> voxels) {
            out.write(layout.fileAt(frame.with(cell, frame.at)), compressChunk(layout.codecs[0], voxels));
        };
        streamChunks(supply, chunk, destination, store,
                     progress.part(work[level] / work.back(), work[level + 1] / work.back()));
        supply.grain = chunk;
        supply.fill = [written = openZarrArray(plan.layoutOf(level, out.path(), volume)), frame](
                          const Box& box, std::span<std::byte> voxels) { written->read(frame, box, voxels); };
    }
}

void writeLabelsGroup(const fs::path& folder, const MetadataFiles& files) {
    std::error_code error;
    fs::create_directory(folder, error);
    if (error) throw cannotWrite(folder, error);
    for (const auto& [name, text] : files) writeFileAtomically(folder / name, text);
    enterInConsolidated(folder, files);
}

}  // namespace

void writeOmeZarr(const fs::path& folder, const OutgoingVolume& volume, const Progress& progress) {
    const fs::path destination = fs::absolute(folder).lexically_normal(), around = destination.parent_path();
    if (std::error_code ignored;
        isThere(destination) && !holdsZarrMetadata(destination) && !fs::is_empty(destination, ignored))
        throw OutputError(folder, "This exists, and is no Zarr array or group",
                          "Choose another name, or remove it");
    if (const std::optional<ZarrNode> holder = ZarrNode::find(around);
        holder && (holder->isArray || OmeImage::isIn(*holder)))
        throw InputError(folder, "This would lie inside another image",
                         "Choose a folder outside it, or its labels folder");
    const OmePlan plan = OmePlan::of(destination, volume);
    if (plan.isInImage) writeLabelsGroup(around, plan.labelsGroup(around, ""));

    AtomicFolder out(destination);
    const MetadataFiles metadata = plan.metadata(studyName(destination), volume);
    for (const auto& [name, text] : metadata) out.write(name, std::as_bytes(std::span(text)));
    const double share = (1 - kZarrFlushShare) / volume.frames;
    for (int frame = 0; frame < volume.frames; ++frame)
        writeZarrFrame(out, destination, plan, volume, frame,
                       progress.part(frame * share, (frame + 1) * share));
    out.commit(progress.part(1 - kZarrFlushShare, 1));
    if (!plan.isInImage) return;
    replaceInConsolidated(destination, metadata);
    writeLabelsGroup(around, plan.labelsGroup(around, destination.filename().string()));
}

}  // namespace limn
