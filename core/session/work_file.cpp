#include "core/session/work_file.h"

#include <zlib-ng.h>

#include <bit>
#include <fstream>
#include <utility>

#include "core/session/checksum.h"

namespace limn {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are stored as they lie in memory");
static_assert(LabelVolume::kBrickEdge == 32, "stored bricks have this edge for good");

constexpr std::string_view kMagic = "LIMNWORK";
constexpr std::uint32_t kVersion = 6;
constexpr int kCompressionLevel = 2;
constexpr std::int64_t kMostVoxels = std::int64_t{1} << 42;
constexpr int kMostTimePoints = 1 << 16;

/// What a part of a record is. The bricks come in this order. Version 1 has the first three, and version 4
/// added the last two.
enum class Kind : std::uint8_t { Scribbles, Labels, Result, Uncertainty, PredictionUncertainty, Frame, Warp };

template <typename Number>
void append(std::string& bytes, Number number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

void appendBlock(std::string& bytes, std::string_view block) {
    append(bytes, static_cast<std::uint32_t>(block.size()));
    bytes += block;
}

std::string recordOf(std::string_view payload) {
    std::string bytes;
    append(bytes, static_cast<std::uint64_t>(payload.size()));
    append(bytes, checksumOf(std::as_bytes(std::span(payload))));
    return bytes += payload;
}

/// Takes the parts of a payload in turn. Throws std::out_of_range past its end.
class Cursor {
public:
    explicit Cursor(std::string_view bytes) : rest_(bytes) {}

    bool atEnd() const { return rest_.empty(); }
    template <typename Number>
    Number number() {
        Number value{};
        take(sizeof(value)).copy(reinterpret_cast<char*>(&value), sizeof(value));
        return value;
    }
    std::string_view block() { return take(number<std::uint32_t>()); }

private:
    std::string_view take(std::size_t count) {
        return std::exchange(rest_, rest_.substr(count)).substr(0, count);
    }

    std::string_view rest_;
};

void aim(zng_stream& state, std::span<const std::byte> in, std::span<std::byte> out) {
    state.next_in = reinterpret_cast<const std::uint8_t*>(in.data());
    state.avail_in = in.size();
    state.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    state.avail_out = out.size();
}

/// The voxels have 16 bits each, or 32 if they need them.
std::vector<Label> unpacked(std::string_view packed, const Box& box) {
    std::vector<Label> voxels(box.count());
    if (packed.empty()) return voxels;
    zng_stream state{};
    if (zng_inflateInit2(&state, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
    const std::span bytes = std::as_writable_bytes(std::span(voxels));
    aim(state, std::as_bytes(std::span(packed)), bytes);
    const bool ended = zng_inflate(&state, Z_FINISH) == Z_STREAM_END;
    zng_inflateEnd(&state);
    if (!ended || (state.avail_out != 0 && state.avail_out != bytes.size() / 2))
        throw std::out_of_range("a brick does not unpack");
    if (state.avail_out == 0) return voxels;
    std::vector<Brick::Code> narrow(voxels.size());
    std::ranges::copy(bytes.first(bytes.size() / 2), std::as_writable_bytes(std::span(narrow)).begin());
    std::ranges::copy(narrow, voxels.begin());
    return voxels;
}

void appendBricks(std::string& payload, Kind kind, int layer, const LabelVolume& before,
                  const LabelVolume& after) {
    const std::vector<std::int64_t> changed = after.bricksDifferingFrom(before);
    if (changed.empty()) return;
    zng_stream state{};
    if (zng_deflateInit2(&state, kCompressionLevel, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        throw std::bad_alloc();
    const std::unique_ptr<zng_stream, decltype(&zng_deflateEnd)> guard(&state, zng_deflateEnd);
    std::string packed(zng_deflateBound(&state, Brick::kSize.count() * sizeof(Label)), 0);
    for (const std::int64_t number : changed) {
        std::size_t size = 0;
        if (after.brick(number)) {
            const std::vector<Label> voxels = after.read(after.brickBox(number));
            const bool isWide = !after.brick(number)->ids.empty();
            const std::vector<Brick::Code> narrow(voxels.begin(), isWide ? voxels.begin() : voxels.end());
            zng_deflateReset(&state);
            aim(state, isWide ? std::as_bytes(std::span(voxels)) : std::as_bytes(std::span(narrow)),
                std::as_writable_bytes(std::span(packed)));
            if (zng_deflate(&state, Z_FINISH) != Z_STREAM_END)
                throw std::logic_error("a brick does not pack");
            size = state.total_out;
        }
        append(payload, kind);
        append(payload, static_cast<std::uint8_t>(layer));
        append(payload, static_cast<std::uint32_t>(number));
        appendBlock(payload, std::string_view(packed).substr(0, size));
    }
}

/// Applies the states of one frame in turn.
class FrameReader {
public:
    FrameReader(const Size3& size, std::uint32_t version) : size_(size), version_(version) {}

    void takeState(std::string_view text) { extents_ = parseState(text, work_); }
    void takeBrick(Kind kind, int layer, Cursor& cursor) {
        if (kind > Kind::PredictionUncertainty || layer >= kMaxLayers)
            throw std::out_of_range("no such volume");
        if (kind == Kind::Result) startResult();
        LabelVolume& volume = volumes_[kind].try_emplace(layer, size_).first->second;
        const Box box = volume.brickBox(cursor.number<std::uint32_t>());
        std::vector<Label> voxels = unpacked(cursor.block(), box);
        if (kind == Kind::Scribbles && version_ < 6)
            std::ranges::replace(voxels, Brick::kLargestCode, kBackgroundStroke);
        volume.write(box, voxels);
    }
    void endState() {
        if (extents_) startResult();
    }

    void finish(Work& work, std::optional<LiveResult>& result) {
        work = std::move(work_);
        work.scribbles = layersOf(Kind::Scribbles);
        work.labels = layersOf(Kind::Labels);
        work.predictionUncertainty = Uncertainty(layersOf(Kind::PredictionUncertainty)[0]);
        if (extents_)
            result = {layersOf(Kind::Result), Uncertainty(layersOf(Kind::Uncertainty)[0]), false, *extents_};
    }

private:
    /// The first result is given as it differs from the labels of its record.
    void startResult() {
        if (!volumes_.contains(Kind::Result)) volumes_[Kind::Result] = volumes_[Kind::Labels];
    }

    LabelLayers layersOf(Kind kind) {
        LabelLayers layers(size_);
        for (auto& [layer, volume] : volumes_[kind]) layers.set(layer, std::move(volume));
        return layers;
    }

    Size3 size_;
    std::uint32_t version_;
    Work work_;
    std::map<Kind, std::map<int, LabelVolume>> volumes_;
    /// Nothing if the last state has no result.
    std::optional<std::vector<InLayer<Extents>>> extents_;
};

/// Applies a file's records in turn.
class StateReader {
public:
    StateReader(const WorkOrigin& origin, std::uint32_t version)
        : size_(origin.geometry.size()), count_(origin.timePoints), version_(version) {}

    void apply(std::string_view payload, WithVoxels voxels) {
        Cursor cursor(payload);
        if (version_ > 3 && cursor.number<Kind>() != Kind::Frame) throw std::out_of_range("no frame");
        FrameReader* frame = &begin(open_ = version_ > 3 ? cursor.number<std::int32_t>() : 0, cursor);
        while (voxels == WithVoxels::Yes && !cursor.atEnd()) {
            const auto kind = cursor.number<Kind>();
            if (kind == Kind::Frame) {
                frame->endState();
                frame = &begin(cursor.number<std::int32_t>(), cursor);
            } else if (kind == Kind::Warp) {
                const std::string name(cursor.block());
                warps_[name] = cursor.block();
            } else {
                frame->takeBrick(kind, version_ > 1 ? cursor.number<std::uint8_t>() : 0, cursor);
            }
        }
        frame->endState();
    }

    void finish(StoredWork& stored, WithVoxels voxels) {
        frames_.extract(open_).mapped().finish(stored.work, stored.result);
        stored.work.frame = open_;
        if (count_ > 1) stored.work.closed.resize(count_);
        for (auto& [number, frame] : frames_) {
            Work work;
            std::optional<LiveResult> result;
            frame.finish(work, result);
            work.frame = number;
            work.labelSet = {};
            work.images.clear();
            if (work.scribbles.allZero()) work.settings = {};
            if (work.state() != FrameState::Empty)
                stored.work.closed[number] =
                    std::make_shared<const Snapshot>(Snapshot::of(std::move(work), std::move(result)));
        }
        for (CaseImage& image : stored.work.images) {
            std::shared_ptr<const Warp>& warp = image.source.transform.warp;
            if (warp)
                warp = voxels == WithVoxels::Yes ? filled(warp->grid, warps_.at(image.name())) : nullptr;
        }
    }

private:
    FrameReader& begin(int number, Cursor& cursor) {
        if (number < 0 || number >= count_) throw std::out_of_range("no such frame");
        FrameReader& frame = frames_.try_emplace(number, size_, version_).first->second;
        frame.takeState(cursor.block());
        return frame;
    }

    static std::shared_ptr<const Warp> filled(const Geometry& grid, std::string_view bytes) {
        Warp warp{grid};
        warp.steps.resize(bytes.size() / sizeof(warp.steps[0]));
        if (std::ssize(warp.steps) != grid.size().count()) throw std::out_of_range("a warp is cut off");
        bytes.copy(reinterpret_cast<char*>(warp.steps.data()), std::span(warp.steps).size_bytes());
        return std::make_shared<const Warp>(std::move(warp));
    }

    Size3 size_;
    int count_, open_ = 0;
    std::uint32_t version_;
    std::map<int, FrameReader> frames_;
    std::map<std::string, std::string> warps_;
};

class RecordReader {
public:
    explicit RecordReader(const std::filesystem::path& file) : file_(file), stream_(file, std::ios::binary) {
        std::error_code cause;
        left_ = std::filesystem::file_size(file, cause);
        if (cause || !stream_)
            throw InputError(file, "The stored work cannot be read",
                             "Check that it is there, and its permissions");
        if (take(kMagic.size()) != kMagic) throw damaged();
        const std::optional<std::string> version = take(sizeof(kVersion));
        if (!version) throw damaged();
        version_ = Cursor(*version).number<std::uint32_t>();
        if (version_ > kVersion) {
            throw InputError(file, "A newer Limn stored this work", "Open it with that version");
        }
    }

    std::uint32_t version() const { return version_; }
    bool atEnd() const { return left_ == 0; }

    /// Nothing if the record is cut off or damaged.
    std::optional<std::string> next() {
        const std::optional<std::string> frame = take(sizeof(std::uint64_t) + sizeof(std::uint32_t));
        if (!frame) return std::nullopt;
        Cursor cursor(*frame);
        std::optional<std::string> payload = take(cursor.number<std::uint64_t>());
        // A power cut can leave zeros, which would pass for an empty record.
        if (!payload || payload->empty()) return std::nullopt;
        if (checksumOf(std::as_bytes(std::span(*payload))) != cursor.number<std::uint32_t>())
            return std::nullopt;
        return payload;
    }

    WorkHeader header() {
        const std::optional<std::string> payload = next();
        if (!payload) throw damaged();
        WorkHeader header;
        parsing([&] { header = parseHeader(*payload); });
        const WorkOrigin& origin = header.origin;
        if (origin.geometry.size().count() > kMostVoxels || origin.timePoints < 1 ||
            origin.timePoints > kMostTimePoints)
            throw damaged();
        return header;
    }

    void parsing(const std::function<void()>& parse) const {
        try {
            parse();
        } catch (const std::bad_alloc&) {
            throw;
        } catch (const std::exception&) {
            throw damaged();
        }
    }

    InputError damaged() const {
        return {file_, "The stored work is damaged",
                "Restore the file from a backup, or remove it to go on without it"};
    }

private:
    std::optional<std::string> take(std::uint64_t count) {
        if (count > left_) return std::nullopt;
        std::string bytes(count, 0);
        if (!stream_.read(bytes.data(), std::ssize(bytes))) return std::nullopt;
        left_ -= count;
        return bytes;
    }

    std::filesystem::path file_;
    std::ifstream stream_;
    std::uint64_t left_ = 0;
    std::uint32_t version_ = 0;
};

}  // namespace

std::string WorkEncoder::start(const WorkHeader& header) {
    std::string bytes(kMagic);
    append(bytes, kVersion);
    return bytes + recordOf(formatHeader(header));
}

std::string WorkEncoder::record(const Work& work, const std::optional<LiveResult>& result) {
    std::string payload;
    addFrame(payload, work.frame, work, result);
    for (int frame = 0; frame < std::ssize(work.closed); ++frame) {
        const std::shared_ptr<const Snapshot>& closed = work.closed[frame];
        const auto written = frames_.find(frame);
        const bool wasEmpty = written == frames_.end() || written->second.work.state() == FrameState::Empty;
        if (frame == work.frame || (closed ? !wasEmpty && written->second.closed == closed : wasEmpty))
            continue;
        closed ? addFrame(payload, frame, closed->work, closed->resultToStore())
               : addFrame(payload, frame, Work::blank(work.labels.size()), {});
        frames_.at(frame).closed = closed;
    }
    for (const CaseImage& image : work.images) {
        const std::shared_ptr<const Warp>& warp = image.source.transform.warp;
        if (!warp || std::exchange(warps_[image.name()], warp) == warp) continue;
        append(payload, Kind::Warp);
        appendBlock(payload, image.name());
        appendBlock(payload,
                    {reinterpret_cast<const char*>(warp->steps.data()), std::span(warp->steps).size_bytes()});
    }
    return recordOf(payload);
}

void WorkEncoder::addFrame(std::string& payload, int frame, const Work& work,
                           const std::optional<LiveResult>& result) {
    const auto add = [&](Kind kind, const LabelLayers& from, const LabelLayers& to) {
        for (int layer = 0; layer < std::max(from.count(), to.count()); ++layer)
            appendBricks(payload, kind, layer, from[layer], to[layer]);
    };
    const auto [written, isFirst] = frames_.try_emplace(frame, Written{Work::blank(work.labels.size())});
    Written& before = written->second;
    append(payload, Kind::Frame);
    append(payload, std::int32_t{frame});
    appendBlock(payload, formatState(work, result, isFirst ? nullptr : &before.work.labelSet));
    add(Kind::Scribbles, before.work.scribbles, work.scribbles);
    add(Kind::Labels, before.work.labels, work.labels);
    if (result) {
        const LiveResult last = before.result.value_or(LiveResult{work.labels});
        add(Kind::Result, last.labels, result->labels);
        add(Kind::Uncertainty, last.uncertainty.volume(), result->uncertainty.volume());
    }
    add(Kind::PredictionUncertainty, before.work.predictionUncertainty.volume(),
        work.predictionUncertainty.volume());
    before = {{.labelSet = work.labelSet,
               .scribbles = work.scribbles,
               .labels = work.labels,
               .predictionUncertainty = work.predictionUncertainty},
              result ? result : before.result};
}

WorkHeader readWorkHeader(const std::filesystem::path& file) {
    return RecordReader(file).header();
}

StoredWork readWork(const std::filesystem::path& file, WithVoxels voxels) {
    RecordReader reader(file);
    StoredWork stored{reader.header()};
    StateReader states(stored.header.origin, reader.version());
    std::optional<std::string> payload = reader.next();
    if (!payload) throw reader.damaged();
    for (; payload; payload = reader.next()) {
        reader.parsing([&] { states.apply(*payload, voxels); });
        stored.torn = !reader.atEnd();
    }
    reader.parsing([&] { states.finish(stored, voxels); });
    return stored;
}

}  // namespace limn
