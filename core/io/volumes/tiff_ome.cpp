#include <format>
#include <pugixml.hpp>

#include "core/base/error.h"
#include "core/io/byte_stream.h"
#include "core/io/encoding.h"
#include "core/io/text.h"
#include "core/io/volumes/tiff_axes.h"

namespace limn {
namespace {

/// With any prefix for its namespace.
bool isCalled(const pugi::xml_node& node, std::string_view name) {
    const std::string_view own = node.name();
    return own.substr(own.find(':') + 1) == name;
}

std::int64_t wholeOf(const pugi::xml_node& node, const std::string& name, std::int64_t least) {
    constexpr std::int64_t kMost = 1 << 20;
    return std::clamp(parseWhole(node.attribute(name).value()).value_or(least), least, kMost);
}

pugi::xml_node firstCalled(const pugi::xml_node& root, std::string_view name) {
    return root.find_node([&](const pugi::xml_node& node) { return isCalled(node, name); });
}

/// Loads the description that a file with only pixels points to, and gives the image that has that file.
pugi::xml_node pixelsElsewhere(pugi::xml_document& document, const std::filesystem::path& own,
                               const std::string& ownUuid, Warnings& warnings) {
    const std::filesystem::path name =
                                    std::filesystem::path(
                                        firstCalled(document, "BinaryOnly").attribute("MetadataFile").value())
                                        .filename(),
                                file = own.parent_path() / name;
    try {
        document.load_string(toUtf8(lowered(name.extension().string()).starts_with(".tif")
                                        ? TiffFile(file).description()
                                        : readText(file))
                                 .c_str());
    } catch (const InputError& error) {
        warnings.push_back(std::string("Its description is in another file, which cannot be read. ") +
                           error.what());
        return {};
    }
    const pugi::xml_node listed = document.find_node([&](const pugi::xml_node& node) {
        return isCalled(node, "UUID") && trimmed(node.child_value()) == ownUuid;
    });
    return listed ? listed.parent().parent() : firstCalled(document, "Pixels");
}

TiffBlock blockOf(const pugi::xml_node& data, std::span<const TiffAxis> axes, std::string_view ownUuid) {
    TiffBlock block{.firstPage = wholeOf(data, "IFD", 0)};
    for (const TiffAxis& axis : axes)
        block.firstPlane =
            block.firstPlane * axis.size + wholeOf(data, std::string("First") + axis.letter, 0);
    if (data.attribute("PlaneCount") || data.attribute("NumPlanes")) {
        block.count = std::max(wholeOf(data, "PlaneCount", 0), wholeOf(data, "NumPlanes", 0));
    } else if (data.attribute("IFD")) {
        block.count = 1;
    }
    const pugi::xml_node uuid =
        data.find_child([](const pugi::xml_node& node) { return isCalled(node, "UUID"); });
    if (ownUuid.empty() || trimmed(uuid.child_value()) != ownUuid)
        block.file = std::filesystem::path(uuid.attribute("FileName").value()).filename().string();
    return block;
}

}  // namespace

void addOmeDescription(TiffDescription& stack, const TiffFile& file) {
    pugi::xml_document document;
    // What precedes a fault is kept.
    document.load_string(toUtf8(file.description()).c_str());
    const std::string ownUuid = document.document_element().attribute("UUID").value();
    const bool isElsewhere = !firstCalled(document, "BinaryOnly").empty();
    const pugi::xml_node pixels = isElsewhere
                                      ? pixelsElsewhere(document, file.path(), ownUuid, stack.warnings)
                                      : firstCalled(document, "Pixels");
    const int samples = file.format().samples;
    if (!pixels) return;
    std::string_view order = pixels.attribute("DimensionOrder").value();
    if (!std::ranges::is_permutation(order, std::string_view("XYCZT")) || !order.starts_with("XY"))
        order = "XYCZT";
    for (const char letter : order.substr(2)) {
        const std::int64_t size = wholeOf(pixels, std::string("Size") + letter, 1);
        stack.axes.insert(
            stack.axes.begin(),
            {letter, letter == 'C' ? std::max<std::int64_t>(size / std::max(samples, 1), 1) : size});
    }
    for (int axis = 0; axis < 3; ++axis) {
        const std::string key = std::string("PhysicalSize") + "XYZ"[axis];
        stack.spacing[axis] = parseNumber(pixels.attribute(key).value()).value_or(0) *
                              millimetresPer(pixels.attribute(key + "Unit").as_string("um")).value_or(0);
    }

    stack.seconds = parseNumber(pixels.attribute("TimeIncrement").value()).value_or(0) *
                    secondsPer(pixels.attribute("TimeIncrementUnit").value());

    const pugi::xml_node root = document.document_element();
    for (const pugi::xml_node& entry : firstCalled(firstCalled(root, "MapAnnotation"), "Value")) {
        const std::string key = entry.attribute("K").value();
        if (key.starts_with("Limn_"))
            (key == kLabelTableKey ? stack.labelTable : stack.fields[key]) = entry.child_value();
    }
    for (const pugi::xml_node& data : pixels) {
        if (isCalled(data, "TiffData"))
            stack.blocks.push_back(blockOf(data, std::span(stack.axes).first(3), ownUuid));
    }
    // A file that is alone may have been renamed.
    if (std::ranges::all_of(stack.blocks,
                            [&](const TiffBlock& block) { return block.file == stack.blocks[0].file; })) {
        for (TiffBlock& block : stack.blocks) block.file.clear();
    }
    const auto images = std::count_if(root.begin(), root.end(),
                                      [](const pugi::xml_node& node) { return isCalled(node, "Image"); });
    if (images > 1 && !stack.blocks.empty() && !isElsewhere)
        stack.warnings.push_back(
            std::format("The file describes {} separate images, and this is the first.", images));
}

}  // namespace limn
