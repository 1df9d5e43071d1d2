#include "core/learn/blocks/object_pieces.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "core/edit/flood.h"
#include "core/learn/cores.h"
#include "core/refine/inputs/run_groups.h"
#include "core/volume/objects.h"

namespace limn {
namespace {

/// Parts count from 0, and cores have odd numbers in their cells.
bool isCore(FoundCell cell) {
    return cell.labelled() && cell.number() % 2 == 1;
}

std::uint32_t partOf(FoundCell cell) {
    return cell.number() / 2;
}

/// Those of the cells for which valueAt(offset) is not 0.
template <typename ValueAt>
std::vector<RunGroup> groupsIn(const Size3& size, const ValueAt& valueAt) {
    Runs runs;
    forEachRow(Box::of(size), [&](const Index3& row) {
        const auto y = static_cast<std::int32_t>(row.y), z = static_cast<std::int32_t>(row.z);
        const std::int64_t first = size.offsetOf(row);
        Label last = kNoLabel;
        for (std::int32_t x = 0; x < size.x; ++x) {
            const Label value = valueAt(first + x);
            if (value != kNoLabel && value != last) runs.push_back({z, y, x, x, value});
            if (value != kNoLabel) ++runs.back().end;
            last = value;
        }
    });
    return connectedParts(runs, Touch::ByFace);
}

double usualCellsOf(const BlockPlan& plan) {
    return plan.preparation().objects.value().usualVolume / plan.grid().cellVolume();
}

/// The notes of a block's pieces, which count from 1.
struct PieceNotes {
    /// A piece, and the block and the number of a part that belongs to the same object.
    using Link = std::array<std::uint32_t, 3>;

    static PieceNotes from(const BlockNotes& words) {
        PieceNotes notes;
        if (words.empty()) return notes;
        std::size_t at = 0;
        for (std::vector<std::uint32_t>* list : {&notes.cells, &notes.hasCore, &notes.pieceOfPart}) {
            list->resize(words.at(at++));
            for (std::uint32_t& word : *list) word = words.at(at++);
        }
        for (; at < words.size(); at += 3)
            notes.links.insert({words[at], words.at(at + 1), words.at(at + 2)});
        return notes;
    }

    BlockNotes words() const {
        BlockNotes words;
        for (const std::vector<std::uint32_t>* list : {&cells, &hasCore, &pieceOfPart}) {
            words.push_back(list->size());
            words.insert(words.end(), list->begin(), list->end());
        }
        for (const Link& link : links) words.insert(words.end(), link.begin(), link.end());
        return words;
    }

    /// For each piece, after an unused first entry.
    std::vector<std::uint32_t> cells{0}, hasCore{0};
    /// 0 for a part that several pieces share.
    std::vector<std::uint32_t> pieceOfPart;
    std::set<Link> links;
};

/// The objects of a block and its margin.
struct LocalObjects {
    LocalObjects(const BlockPlan& plan, const Size3& size, std::span<const FoundCell> cells,
                 const std::stop_token& stop)
        : owners(cells.size()) {
        std::ranges::transform(cells, owners.begin(),
                               [](FoundCell cell) { return cell.labelled() ? kDry : kNoLabel; });
        const auto sow = [&](std::vector<RunGroup> groups, double leastCells) {
            for (RunGroup& group : groups) {
                if (static_cast<double>(group.voxels) < leastCells) break;
                for (const Run& run : markers.emplace_back(std::move(group.runs)))
                    std::fill_n(&owners[size.offsetOf(run.box().low)], run.end - run.begin, markers.size());
            }
        };
        sow(groupsIn(size, [&](std::int64_t i) { return isCore(cells[i]) ? kCore : kNoLabel; }),
            kLeastCore * usualCellsOf(plan));
        cores = markers.size();
        Spacing spacing;
        for (int axis = 0; axis < 3; ++axis)
            spacing[plan.grid().order().axes[axis]] = plan.grid().cell()[axis];
        flood(owners, size, spacing, {}, stop);
        sow(groupsIn(size, [&](std::int64_t i) { return owners[i] == kDry ? kRim : kNoLabel; }), 0);
    }

    /// For each cell: its marker, from 1.
    std::vector<Label> owners;
    /// The cores, and then the rims that no core reaches.
    std::vector<Runs> markers;
    std::size_t cores = 0;
};

/// The pieces of all blocks, in sets that are each one object.
struct PieceSets {
    std::size_t rootOf(std::size_t piece) {
        while (parents[piece] != piece) piece = parents[piece] = parents[parents[piece]];
        return piece;
    }

    void join(std::size_t a, std::size_t b) {
        const auto [root, other] = std::minmax({rootOf(a), rootOf(b)});
        if (root == other) return;
        parents[other] = root;
        cells[root] += std::exchange(cells[other], 0);
        hasCore[root] = hasCore[root] || hasCore[other];
    }

    std::vector<std::size_t> parents;
    /// Both hold for a set at its root.
    std::vector<std::int64_t> cells;
    std::vector<bool> hasCore;
};

}  // namespace

void numberParts(std::span<FoundCell> cells, const Size3& size) {
    for (FoundCell& cell : cells) cell = {cell.labelled() ? cell.number() : kNoLabel, cell.chance()};
    for (std::uint32_t part = 0;
         const RunGroup& group : groupsIn(size, [&](std::int64_t i) { return cells[i].number(); })) {
        const std::uint32_t number = 2 * part++ + (group.runs[0].value == kCore ? 1 : 0);
        for (const Run& run : group.runs) {
            for (FoundCell& cell : cells.subspan(size.offsetOf(run.box().low), run.end - run.begin))
                cell = {number, cell.chance()};
        }
    }
}

std::string findPieces(const BlockPlan& plan, std::int64_t block, const BlockSource& parts,
                       const std::stop_token& stop) {
    const Box own = plan.boxOf(block), searched = plan.searchedFor(block);
    std::vector<FoundCell> around(searched.count());
    readCells(plan, parts, searched, [&](std::int64_t, const Index3& first, std::span<const FoundCell> row) {
        std::ranges::copy(row, &around[searched.offsetOf(first)]);
    });
    const LocalObjects objects(plan, searched.size(), around, stop);

    constexpr std::uint32_t kUnseen = UINT32_MAX;
    PieceNotes notes;
    std::vector<std::uint32_t> pieceOfMarker(objects.markers.size());
    std::vector<FoundCell> cells;
    cells.reserve(own.count());
    forEachVoxel(own, [&](const Index3& at) {
        const FoundCell cell = around[searched.offsetOf(at)];
        if (!cell.labelled()) return cells.push_back(cell);
        const std::size_t marker = objects.owners[searched.offsetOf(at)] - 1;
        std::uint32_t& piece = pieceOfMarker[marker];
        if (piece == 0) {
            piece = notes.cells.size();
            notes.cells.push_back(0);
            notes.hasCore.push_back(marker < objects.cores ? 1 : 0);
        }
        ++notes.cells[piece];
        if (partOf(cell) >= notes.pieceOfPart.size()) notes.pieceOfPart.resize(partOf(cell) + 1, kUnseen);
        std::uint32_t& ofPart = notes.pieceOfPart[partOf(cell)];
        ofPart = ofPart == kUnseen || ofPart == piece ? piece : 0;
        cells.emplace_back(piece, cell.chance());
    });
    for (const std::int64_t neighbour : plan.blocksTouching(searched)) {
        if (neighbour == block) continue;
        const Box theirs{plan.boxOf(neighbour).low - searched.low, plan.boxOf(neighbour).high - searched.low};
        for (std::size_t marker = 0; marker < objects.markers.size(); ++marker) {
            if (pieceOfMarker[marker] == 0) continue;
            for (const Run& run : objects.markers[marker]) {
                forEachVoxel(run.box().intersected(theirs), [&](const Index3& at) {
                    notes.links.insert({pieceOfMarker[marker], static_cast<std::uint32_t>(neighbour),
                                        partOf(around[searched.size().offsetOf(at)])});
                });
            }
        }
    }
    return packBlock(notes.words(), own.size(), cells);
}

std::vector<IdTable> joinPieces(const BlockPlan& plan, const std::function<BlockNotes(std::int64_t)>& notesOf,
                                const std::stop_token& stop) {
    PieceSets sets;
    std::vector<std::size_t> firsts{0};
    std::vector<std::vector<std::uint32_t>> pieceOfPart;
    for (std::int64_t block = 0; block < plan.count(); ++block) {
        throwIfStopped(stop);
        PieceNotes notes = PieceNotes::from(notesOf(block));
        sets.cells.insert(sets.cells.end(), notes.cells.begin(), notes.cells.end());
        for (const std::uint32_t flag : notes.hasCore) sets.hasCore.push_back(flag != 0);
        firsts.push_back(sets.cells.size());
        pieceOfPart.push_back(std::move(notes.pieceOfPart));
    }
    sets.parents.resize(sets.cells.size());
    std::iota(sets.parents.begin(), sets.parents.end(), 0);

    // A rim whose core lies beyond its block's margin goes to one object, and must not join two.
    std::vector<std::pair<std::size_t, std::size_t>> strayRims;
    for (std::int64_t block = 0; block < plan.count(); ++block) {
        throwIfStopped(stop);
        for (const auto& [piece, neighbour, part] : PieceNotes::from(notesOf(block)).links) {
            const std::uint32_t other = pieceOfPart.at(neighbour).at(part);
            if (other == 0) continue;
            const std::size_t a = firsts[block] + piece, b = firsts[neighbour] + other;
            if (sets.hasCore[a] == sets.hasCore[b]) {
                sets.join(a, b);
            } else {
                strayRims.emplace_back(a, b);
            }
        }
    }
    for (const auto& [a, b] : strayRims) {
        if (!sets.hasCore[sets.rootOf(a)] || !sets.hasCore[sets.rootOf(b)]) sets.join(a, b);
    }

    std::vector<std::size_t> kept;
    const double least = std::max(1.0, kLeastObject * usualCellsOf(plan));
    for (std::size_t piece = 0; piece < sets.cells.size(); ++piece) {
        if (static_cast<double>(sets.cells[piece]) >= least) kept.push_back(piece);
    }
    std::ranges::stable_sort(kept, std::greater(), [&](std::size_t root) { return sets.cells[root]; });
    std::vector<Label> ids(sets.cells.size());
    const LabelSet none;
    for (Label last = kNoLabel; const std::size_t root : kept) ids[root] = last = objectAfter(last, none);
    std::vector<IdTable> tables(plan.count());
    for (std::int64_t block = 0; block < plan.count(); ++block) {
        for (std::size_t piece = firsts[block]; piece < firsts[block + 1]; ++piece)
            tables[block].push_back(ids[sets.rootOf(piece)]);
    }
    return tables;
}

}  // namespace limn
