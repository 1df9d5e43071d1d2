#include <format>
#include <limits>

#include "core/io/labels/slicer_segments.h"
#include "core/io/text.h"
#include "core/io/volumes/formats.h"
#include "core/io/volumes/text_header.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

constexpr auto kTimeUnitField = "Limn_TimeUnit";

struct TypeNames {
    StoredType stored;
    /// The first is written.
    std::string_view names;
};

constexpr TypeNames kNrrdTypes[] = {
    {{ScalarType::UInt8}, "unsigned char,uchar,uint8,uint8_t"},
    {{ScalarType::Int8}, "signed char,int8,int8_t"},
    {{ScalarType::UInt16}, "unsigned short,ushort,unsigned short int,uint16,uint16_t"},
    {{ScalarType::Int16}, "short,short int,signed short,signed short int,int16,int16_t"},
    {{ScalarType::UInt32}, "unsigned int,uint,uint32,uint32_t"},
    {{ScalarType::Int32}, "int,signed int,int32,int32_t"},
    {{ScalarType::Float32}, "float"},
    {{ScalarType::Float64}, "double"},
    {kStoredInt64, "longlong,long long,long long int,signed long long,signed long long int,int64,int64_t"},
    {kStoredUInt64, "ulonglong,unsigned long long,unsigned long long int,uint64,uint64_t"}};

bool isOneOf(std::string_view name, std::string_view names) {
    return std::ranges::count(split(names, ","), lowered(name)) > 0;
}

std::string unescaped(std::string_view text) {
    std::string plain;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const bool escape = text.substr(i, 2) == "\\n" || text.substr(i, 2) == "\\\\";
        if (escape) ++i;
        plain += escape && text[i] == 'n' ? '\n' : text[i];
    }
    return plain;
}

std::string escaped(std::string_view line) {
    std::string text;
    for (const char c : line) text.append(c == '\\' ? 2 : 1, c);
    return text;
}

/// The length in millimetres of each of a list of quoted units; 1 where none is given.
std::vector<double> unitsOf(const TextHeader& header, std::string_view key, std::size_t count) {
    std::vector<double> lengths;
    std::string_view rest = header.text(key);
    for (std::size_t open = rest.find('"'); open != rest.npos; open = rest.find('"')) {
        const std::size_t close = rest.find('"', open + 1);
        if (close == rest.npos) header.reject(key);
        lengths.push_back(millimetresPer(rest.substr(open + 1, close - open - 1)).value_or(1));
        rest.remove_prefix(close + 1);
    }
    lengths.resize(count, 1);
    return lengths;
}

/// Each axis's step in the file's own space; nothing for an axis outside space. Empty if none are given.
std::vector<std::optional<WorldVector>> directionsOf(const TextHeader& header, std::size_t rank) {
    constexpr std::string_view kKey = "space directions";
    std::vector<std::optional<WorldVector>> directions;
    for (std::string_view rest = header.text(kKey); !rest.empty(); rest = trimmed(rest)) {
        if (rest.starts_with("none")) {
            directions.emplace_back();
            rest.remove_prefix(4);
            continue;
        }
        const std::size_t close = rest.find(')');
        std::vector<double> step = parseNumbers(rest.substr(0, close), " \t(,");
        const bool unset = lowered(rest.substr(0, close)).find("nan") != std::string::npos;
        if (close == rest.npos || (!unset && (step.size() < 2 || step.size() > 4))) header.reject(kKey);
        step.resize(3);
        const WorldVector vector{step[0], step[1], step[2]};
        directions.push_back(vector == WorldVector{} ? std::nullopt : std::optional(vector));
        rest.remove_prefix(close + 1);
    }
    if (header.has(kKey) && directions.size() != rank) header.reject(kKey);
    return directions;
}

/// The axes that run through space. They follow each other.
struct SpatialAxes {
    std::size_t first = 0, count = 0;
};

SpatialAxes spatialAxesOf(const TextHeader& header, const std::vector<std::optional<WorldVector>>& directions,
                          std::size_t rank) {
    const std::vector<std::string_view> kinds = split(header.text("kinds"));
    SpatialAxes axes;
    for (std::size_t axis = 0; axis < rank && axes.count < 3; ++axis) {
        const bool spatial = !directions.empty()
                                 ? directions[axis].has_value()
                                 : axis >= kinds.size() || isOneOf(kinds[axis], "domain,space,???,none");
        if (!spatial) continue;
        if (axes.count == 0) axes.first = axis;
        if (axis != axes.first + axes.count++) axes.count = rank + 1;
    }
    if (axes.count < 2 || axes.count > rank) header.reject(directions.empty() ? "kinds" : "space directions");
    return axes;
}

/// What turns the file's space into LPS. Nothing if the space is not anatomical.
std::optional<WorldVector> signsOf(const TextHeader& header) {
    std::string space = lowered(header.text("space"));
    std::ranges::replace(space, ' ', '-');
    if (space.starts_with("ras") || space.starts_with("right-anterior-superior"))
        return WorldVector{-1, -1, 1};
    if (space.starts_with("las") || space.starts_with("left-anterior-superior")) return WorldVector{1, -1, 1};
    if (space.starts_with("lps") || space.starts_with("left-posterior-superior")) return WorldVector{1, 1, 1};
    if (!space.empty() && !space.starts_with("scanner-xyz") && !space.starts_with("3d-"))
        header.reject("space");
    return std::nullopt;
}

VolumeHeader placeNrrd(const fs::path& file, const TextHeader& header, const std::vector<std::int64_t>& sizes,
                       const std::vector<std::optional<WorldVector>>& directions, const SpatialAxes& axes) {
    const Size3 size{sizes[axes.first], sizes[axes.first + 1], axes.count == 3 ? sizes[axes.first + 2] : 1};
    const std::optional<WorldVector> signs = signsOf(header);
    const std::vector<double> spaceUnits = unitsOf(header, "space units", 3);
    const auto inLps = [&](WorldVector v) {
        for (int i = 0; i < 3; ++i) v[i] *= spaceUnits[i] * (signs ? (*signs)[i] : 1);
        return v;
    };

    bool spacingKnown = true;
    Geometry::Steps steps;
    if (directions.empty()) {
        const std::vector<double> spacings = header.numbers("spacings", sizes.size());
        const std::vector<double> units = unitsOf(header, "units", sizes.size());
        Spacing spacing{};
        for (std::size_t i = 0; i < axes.count && !spacings.empty(); ++i) {
            spacing[i] = spacings[axes.first + i] * units[axes.first + i];
        }
        steps = alignedSteps(spacing, spacingKnown);
    } else {
        for (std::size_t i = 0; i < axes.count; ++i) steps[i] = inLps(*directions[axes.first + i]);
        if (axes.count == 2) steps[2] = steps[0].cross(steps[1]).normalised();
        spacingKnown = axes.count == 3;
    }

    const std::string_view originText = header.text("space origin");
    std::vector<double> origin = parseNumbers(originText, " \t(),");
    const bool originUnset = originText.empty() || lowered(originText).find("nan") != std::string::npos;
    if (!originUnset && (origin.size() < 2 || origin.size() > 4)) header.reject("space origin");
    origin.resize(3);
    VolumeHeader volume{
        {{file}, geometryOfFile(file, size, WorldPoint{} + inLps({origin[0], origin[1], origin[2]}), steps)}};
    volume.orientationKnown = signs && !directions.empty();
    volume.spacingKnown = spacingKnown;
    const double unit =
        directions.empty() ? unitsOf(header, "units", sizes.size())[axes.first] : spaceUnits[0];
    for (const char* name : {"m", "cm", "um", "nm"}) {
        if (unit == millimetresPer(name)) volume.source.nrrdUnit = name;
    }
    volume.holdsColours = lowered(header.text("kinds")).find("color") != std::string::npos;
    return volume;
}

/// An axis outside space is time if its kind says so, or if it is the index of one of Slicer's sequences.
std::optional<TimeAxis> timeOfNrrd(const TextHeader& header, const HeaderFields& fields,
                                   const std::vector<std::int64_t>& sizes, const SpatialAxes& space) {
    const std::vector<std::string_view> kinds = split(header.text("kinds"));
    bool saysChannels = true;
    std::int64_t stride = 1;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        if ((axis >= space.first && axis < space.first + space.count) || sizes[axis] == 1) continue;
        const std::string_view kind = axis < kinds.size() ? kinds[axis] : "none";
        if (isOneOf(kind, "time") || fields.contains(std::format("axis {} index type", axis))) {
            TimeAxis time{static_cast<int>(sizes[axis]), static_cast<int>(stride)};
            const auto unit = fields.find(kTimeUnitField),
                       values = fields.find(std::format("axis {} index values", axis));
            if (unit != fields.end() && values != fields.end()) time.seconds = parseNumbers(values->second);
            if (std::ssize(time.seconds) != time.points) time.seconds.clear();
            return time;
        }
        saysChannels = saysChannels && !isOneOf(kind, "domain,space,list,???,none");
        stride *= sizes[axis];
    }
    return saysChannels || describesSegments(fields) ? std::optional(TimeAxis()) : std::nullopt;
}

/// As Slicer describes a sequence. ITK refuses an axis whose kind is time.
std::string sequenceFields(const OutgoingVolume& volume, int axis) {
    const std::vector<double>& seconds = volume.study.time.seconds;
    std::string text = std::format("axis {0} index type:=numeric\naxis {0} index values:=", axis);
    for (int point = 0; point < volume.frames; ++point)
        text += std::format("{}{:.9g}", point == 0 ? "" : " ", seconds.empty() ? point : seconds[point]);
    return text + (seconds.empty() ? "\n" : std::format("\n{}:=s\n", kTimeUnitField));
}

RawLayout encodingOf(const TextHeader& header) {
    RawLayout layout;
    const auto* type = std::ranges::find_if(
        kNrrdTypes, [&](const TypeNames& t) { return isOneOf(header.text("type"), t.names); });
    if (type == std::end(kNrrdTypes)) header.reject("type");
    layout.stored = type->stored;
    const std::string_view encoding = header.text("encoding");
    if (!isOneOf(encoding, "raw,gzip,gz,ascii,text,txt")) header.reject("encoding");
    layout.compression = isOneOf(encoding, "gzip,gz") ? Compression::Gzip : Compression::None;
    layout.isText = isOneOf(encoding, "ascii,text,txt");
    if (header.has("endian") && !isOneOf(header.text("endian"), "big,little")) header.reject("endian");
    layout.bigEndian = isOneOf(header.text("endian"), "big");
    layout.skip = header.whole("byte skip", 0);
    return layout;
}

}  // namespace

std::unique_ptr<VolumeReader> openNrrd(const fs::path& file, const std::stop_token& stop) {
    HeaderLines lines(file);
    if (!lines.next().value_or("").starts_with("NRRD")) {
        throw InputError(file, "This is no NRRD header", "Check that it is the right file");
    }
    TextHeader header(file);
    HeaderFields fields;
    std::vector<fs::path> dataFiles;
    for (auto line = lines.next(); line && !trimmed(*line).empty(); line = lines.next()) {
        const std::size_t colon = line->find(':'), assignment = line->find(":=");
        if (line->starts_with('#') || colon == line->npos) continue;
        if (assignment < line->find(": ")) {
            fields[line->substr(0, assignment)] = unescaped(line->substr(assignment + 2));
        } else if (const std::string key = line->substr(0, colon); isOneOf(key, "data file,datafile")) {
            dataFiles = dataFilesOf(file, trimmed(std::string_view(*line).substr(colon + 1)), lines);
        } else {
            header.set(key, line->substr(colon + 1));
        }
    }

    const std::vector<std::int64_t> sizes = header.sizes("dimension", "sizes");
    const auto directions = directionsOf(header, sizes.size());
    const SpatialAxes axes = spatialAxesOf(header, directions, sizes.size());
    VolumeHeader volume = placeNrrd(file, header, sizes, directions, axes);
    volume.fields = std::move(fields);

    RawLayout layout = encodingOf(header);
    layout.interleaved = checkedFrames(file, std::span(sizes).first(axes.first));
    const int volumes = checkedFrames(file, std::span(sizes).subspan(axes.first + axes.count));
    volume.frames = checkedFrames(file, std::array<std::int64_t, 2>{layout.interleaved, volumes});
    volume.time = timeOfNrrd(header, volume.fields, sizes, axes);
    layout.files = dataFiles.empty() ? std::vector{file} : dataFiles;
    const std::int64_t skippedLines = header.whole("line skip", 0);
    if (skippedLines != 0 && dataFiles.size() > 1) header.reject("line skip");
    HeaderLines data = dataFiles.empty() ? std::move(lines) : HeaderLines(dataFiles[0]);
    for (std::int64_t i = 0; i < skippedLines; ++i) {
        if (!data.next()) throwCutOff(layout.files[0]);
    }
    layout.offset = data.offset();
    return makeRawReader(std::move(volume), std::move(layout), stop);
}

void writeNrrd(AtomicFile& out, const OutgoingVolume& volume, const Progress& progress) {
    const Geometry& geometry = volume.study.geometry();
    const auto typeOf = [](const TypeNames& type) { return type.stored.type; };
    const bool layered = volume.layers > 1;
    const int rank = 3 + (layered ? 1 : 0) + (volume.inTime ? 1 : 0);
    // ITK ignores units, so labels lie on their study there only if they have its numbers.
    const std::string unit = volume.study.source ? volume.study.source->nrrdUnit : "";
    const auto vectorText = [length = millimetresPer(unit).value_or(1)](const WorldVector& v) {
        return std::format("({},{},{})", v.x / length + 0.0, v.y / length + 0.0, v.z / length + 0.0);
    };
    std::string header = std::format(
        "NRRD0004\ntype: {}\ndimension: {}\n{}\nsizes: {}{} {} {}{}\nspace directions: {}{} {} {}{}\n"
        "kinds: {}domain domain domain{}\nendian: little\nencoding: gzip\nspace origin: {}\n",
        split(std::ranges::find(kNrrdTypes, volume.type, typeOf)->names, ",")[0], rank,
        volume.study.orientationKnown ? "space: left-posterior-superior" : "space dimension: 3",
        layered ? std::format("{} ", volume.layers) : "", geometry.size().x, geometry.size().y,
        geometry.size().z, volume.inTime ? std::format(" {}", volume.frames) : "", layered ? "none " : "",
        vectorText(geometry.steps()[0]), vectorText(geometry.steps()[1]), vectorText(geometry.steps()[2]),
        volume.inTime ? " none" : "", layered ? "list " : "", volume.inTime ? " list" : "",
        vectorText(geometry.origin() - WorldPoint{}));
    if (!unit.empty()) header += std::format("space units: \"{0}\" \"{0}\" \"{0}\"\n", unit);
    if (volume.inTime) header += sequenceFields(volume, rank - 1);
    for (const auto& [key, value] : volume.fields) header += std::format("{}:={}\n", key, escaped(value));
    out.write(header + '\n');
    encodeVoxels({}, volume, Compression::Gzip, [&](auto bytes) { out.write(bytes); }, progress);
}

}  // namespace limn
