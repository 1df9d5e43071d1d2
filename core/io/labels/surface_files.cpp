#include <vtksys/Base64.h>

#include <format>

#include "core/base/byte_size.h"
#include "core/io/atomic_file.h"
#include "core/io/byte_stream.h"
#include "core/io/json.h"
#include "core/io/labels/surfaces.h"
#include "core/io/text.h"
#include "core/volume/label_colours.h"

// VTK's writers open files of their own, and so cannot replace one atomically. Those that keep colours need a
// render window, too.

namespace limn {
namespace {

using Floats = std::array<float, 3>;

Floats floatsOf(const WorldVector& v) {
    return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

/// At right angles to a triangle, and twice as long as that is large.
WorldVector areaOf(const LabelSurface& surface, const std::array<std::uint32_t, 3>& corners) {
    const WorldPoint& first = surface.points[corners[0]];
    return (surface.points[corners[1]] - first).cross(surface.points[corners[2]] - first);
}

WorldVector unitAlong(const WorldVector& v) {
    return v.length() > 0 ? v.normalised() : WorldVector{0, 0, 1};
}

void writeIfLong(AtomicFile& out, std::string& bytes, const std::stop_token& stop) {
    if (std::ssize(bytes) < kMiB) return;
    throwIfStopped(stop);
    out.write(bytes);
    bytes.clear();
}

/// What a glTF file holds, but for where its buffer is.
struct GltfScene {
    GltfScene(const std::filesystem::path& file, std::span<const LabelSurface> surfaces,
              const std::stop_token& stop) {
        constexpr std::int64_t kMostBytes = 3 * kGiB;
        json["asset"] = {{"version", "2.0"}, {"generator", "Limn"}};
        json["scene"] = 0;
        for (const LabelSurface& surface : surfaces) {
            throwIfStopped(stop);
            add(surface);
            if (std::ssize(buffer) > kMostBytes)
                throw OutputError(file, "The surfaces are too large for glTF", "Hide some labels");
        }
        json["buffers"] = {{{"byteLength", buffer.size()}}};
    }

    void add(const LabelSurface& surface) {
        const auto upright = [](const WorldVector& v) { return floatsOf({v.x, v.z, -v.y}); };
        std::vector<WorldVector> areas(surface.points.size());
        for (const auto& corners : surface.triangles) {
            for (const std::uint32_t corner : corners)
                areas[corner] = areas[corner] + areaOf(surface, corners);
        }
        std::vector<Floats> places, normals;
        Floats least{INFINITY, INFINITY, INFINITY}, most{-INFINITY, -INFINITY, -INFINITY};
        for (std::size_t point = 0; point < areas.size(); ++point) {
            const Floats& place = places.emplace_back(upright((surface.points[point] - WorldPoint{}) * 1e-3));
            normals.push_back(upright(unitAlong(areas[point])));
            for (int axis = 0; axis < 3; ++axis) {
                least[axis] = std::min(least[axis], place[axis]);
                most[axis] = std::max(most[axis], place[axis]);
            }
        }
        const std::size_t number = json["nodes"].size(), first = 3 * number;
        addArray(std::as_bytes(std::span(places)), places.size(), false)
            .update({{"min", least}, {"max", most}});
        addArray(std::as_bytes(std::span(normals)), normals.size(), false);
        addArray(std::as_bytes(std::span(surface.triangles)), 3 * surface.triangles.size(), true);

        const auto& [red, green, blue] = surface.label.colour;
        const std::string& name = surface.label.name;
        json["materials"].push_back(
            {{"name", name},
             {"pbrMetallicRoughness",
              {{"baseColorFactor", {linearLight(red), linearLight(green), linearLight(blue), 1.0}},
               {"metallicFactor", 0.0},
               {"roughnessFactor", 0.6}}}});
        const nlohmann::json primitive{{"attributes", {{"POSITION", first}, {"NORMAL", first + 1}}},
                                       {"indices", first + 2},
                                       {"material", number}};
        json["meshes"].push_back({{"name", name}, {"primitives", nlohmann::json::array({primitive})}});
        json["nodes"].push_back({{"name", name}, {"mesh", number}, {"extras", {{"id", surface.label.id}}}});
        json["scenes"][0]["nodes"].push_back(number);
    }

    /// Returns its accessor.
    nlohmann::json& addArray(std::span<const std::byte> bytes, std::size_t count, bool ofIndices) {
        constexpr int kFloat = 5126, kUnsigned = 5125, kVertices = 34962, kIndices = 34963;
        json["accessors"].push_back({{"bufferView", json["bufferViews"].size()},
                                     {"count", count},
                                     {"componentType", ofIndices ? kUnsigned : kFloat},
                                     {"type", ofIndices ? "SCALAR" : "VEC3"}});
        json["bufferViews"].push_back({{"buffer", 0},
                                       {"byteOffset", buffer.size()},
                                       {"byteLength", bytes.size()},
                                       {"target", ofIndices ? kIndices : kVertices}});
        buffer.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
        return json["accessors"].back();
    }

    std::string text() const { return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace); }

    nlohmann::json json;
    std::string buffer;
};

}  // namespace

void writeStl(const std::filesystem::path& file, std::span<const LabelSurface> surfaces,
              const std::stop_token& stop) {
    std::size_t triangles = 0;
    for (const LabelSurface& surface : surfaces) triangles += surface.triangles.size();
    if (triangles > UINT32_MAX)
        throw OutputError(file, "The surfaces have too many triangles for STL", "Hide some labels");

    AtomicFile out(file);
    // Slicer looks for the SPACE in the header.
    std::string bytes = "Limn surfaces. SPACE=LPS";
    bytes.resize(80, ' ');
    bytes += bytesOfNumber(static_cast<std::uint32_t>(triangles));
    for (const LabelSurface& surface : surfaces) {
        for (const auto& corners : surface.triangles) {
            bytes += bytesOfNumber(floatsOf(unitAlong(areaOf(surface, corners))));
            for (const std::uint32_t corner : corners)
                bytes += bytesOfNumber(floatsOf(surface.points[corner] - WorldPoint{}));
            bytes.append(2, '\0');
            writeIfLong(out, bytes, stop);
        }
    }
    out.write(bytes);
    out.commit();
}

void writeObj(const std::filesystem::path& file, std::span<const LabelSurface> surfaces,
              const std::stop_token& stop) {
    const std::filesystem::path materialFile = std::filesystem::path(file).replace_extension(".mtl");
    AtomicFile out(file);
    std::string materials,
        text = "# Limn surfaces. SPACE=LPS\nmtllib " + singleLine(materialFile.filename().string()) + '\n';
    std::size_t first = 1;
    for (const auto& [label, points, triangles] : surfaces) {
        // The format's names end at a space, a comment or a continued line.
        std::string name = singleLine(label.name, "#\\");
        std::ranges::replace(name, ' ', '_');
        const std::string material = std::format("{}_{}", name, label.id);
        materials += std::format("newmtl {}\nKd {:.4f} {:.4f} {:.4f}\n", material, label.colour.red / 255.0,
                                 label.colour.green / 255.0, label.colour.blue / 255.0);
        text += std::format("o {}\nusemtl {}\n", name.empty() ? material : name, material);
        for (const WorldPoint& at : points) {
            text += std::format("v {:.8g} {:.8g} {:.8g}\n", at.x, at.y, at.z);
            writeIfLong(out, text, stop);
        }
        for (const auto& [a, b, c] : triangles) {
            text += std::format("f {} {} {}\n", first + a, first + b, first + c);
            writeIfLong(out, text, stop);
        }
        first += points.size();
    }
    out.write(text);
    writeFileAtomically(materialFile, materials);
    out.commit();
}

void writeGlb(const std::filesystem::path& file, std::span<const LabelSurface> surfaces,
              const std::stop_token& stop) {
    const GltfScene scene(file, surfaces, stop);
    std::string text = scene.text();
    text.resize((text.size() + 3) / 4 * 4, ' ');
    const auto number = [](std::size_t value) { return bytesOfNumber(static_cast<std::uint32_t>(value)); };
    AtomicFile out(file);
    out.write("glTF" + number(2) + number(28 + text.size() + scene.buffer.size()) + number(text.size()) +
              "JSON" + text + number(scene.buffer.size()) + "BIN" + '\0');
    out.write(scene.buffer);
    out.commit();
}

void writeGltf(const std::filesystem::path& file, std::span<const LabelSurface> surfaces,
               const std::stop_token& stop) {
    GltfScene scene(file, surfaces, stop);
    std::string encoded((scene.buffer.size() + 2) / 3 * 4, '\0');
    vtksysBase64_Encode(reinterpret_cast<const unsigned char*>(scene.buffer.data()), scene.buffer.size(),
                        reinterpret_cast<unsigned char*>(encoded.data()), 0);
    scene.json["buffers"][0]["uri"] = "data:application/octet-stream;base64," + encoded;
    writeFileAtomically(file, scene.text());
}

}  // namespace limn
