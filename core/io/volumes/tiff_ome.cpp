#include <format>
#include <pugixml.hpp>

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

void addOmeDescription(TiffDescription& stack, const std::string& text, int samples) {
    pugi::xml_document document;
    // What precedes a fault is kept.
    document.load_string(toUtf8(text).c_str());
    const pugi::xml_node pixels =
        document.find_node([](const pugi::xml_node& node) { return isCalled(node, "Pixels"); });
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

    const pugi::xml_node root = document.document_element();
    for (const pugi::xml_node& data : pixels) {
        if (isCalled(data, "TiffData"))
            stack.blocks.push_back(
                blockOf(data, std::span(stack.axes).first(3), root.attribute("UUID").value()));
    }
    // A file that is alone may have been renamed.
    if (std::ranges::all_of(stack.blocks,
                            [&](const TiffBlock& block) { return block.file == stack.blocks[0].file; })) {
        for (TiffBlock& block : stack.blocks) block.file.clear();
    }
    const auto images = std::count_if(root.begin(), root.end(),
                                      [](const pugi::xml_node& node) { return isCalled(node, "Image"); });
    if (images > 1 && !stack.blocks.empty())
        stack.warnings.push_back(
            std::format("The file describes {} separate images, and this is the first.", images));
}

}  // namespace limn
