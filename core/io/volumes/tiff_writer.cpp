#include <tiffio.h>

#include <pugixml.hpp>
#include <sstream>

#include "core/base/byte_size.h"
#include "core/io/volumes/formats.h"
#include "core/io/volumes/tiff_axes.h"

namespace limn {
namespace {

std::string omeDescription(const OutgoingVolume& volume) {
    const Geometry& grid = volume.study.geometry();
    pugi::xml_document document;
    document.append_child(pugi::node_declaration).append_attribute("version") = "1.0";
    pugi::xml_node root = document.append_child("OME");
    root.append_attribute("xmlns") = "http://www.openmicroscopy.org/Schemas/OME/2016-06";
    pugi::xml_node image = root.append_child("Image"), pixels = image.append_child("Pixels");
    image.append_attribute("ID") = "Image:0";
    pixels.append_attribute("ID") = "Pixels:0";
    pixels.append_attribute("DimensionOrder") = "XYZCT";
    pixels.append_attribute("Type") = volume.type == ScalarType::UInt8 ? "uint8" : "uint16";
    pixels.append_attribute("SizeC") = 1;
    pixels.append_attribute("SizeT") = volume.frames;
    for (int axis = 0; axis < 3; ++axis) {
        pixels.append_attribute(std::string("Size") + "XYZ"[axis]) = grid.size()[axis];
        // OME's own unit is the micrometre.
        if (volume.study.spacingKnown)
            pixels.append_attribute(std::string("PhysicalSize") + "XYZ"[axis])
                .set_value(1000 * grid.spacing()[axis], 9);
    }
    if (const std::optional<double> step = volume.secondsPerFrame(); step && volume.inTime)
        pixels.append_attribute("TimeIncrement").set_value(*step, 9);
    pugi::xml_node channel = pixels.append_child("Channel");
    channel.append_attribute("ID") = "Channel:0:0";
    channel.append_attribute("SamplesPerPixel") = 1;
    pixels.append_child("TiffData");

    image.append_child("AnnotationRef").append_attribute("ID") = "Annotation:0";
    pugi::xml_node annotation = root.append_child("StructuredAnnotations").append_child("MapAnnotation");
    annotation.append_attribute("ID") = "Annotation:0";
    pugi::xml_node map = annotation.append_child("Value");
    HeaderFields fields = volume.fields;
    if (!volume.labelTable.empty()) fields[kLabelTableKey] = volume.labelTable;
    for (const auto& [key, value] : fields) {
        pugi::xml_node entry = map.append_child("M");
        entry.append_attribute("K") = key;
        entry.text() = value;
    }
    std::ostringstream text;
    document.save(text, "", pugi::format_raw);
    return text.str();
}

}  // namespace

void writeOmeTiff(AtomicFile& out, const OutgoingVolume& volume, const Progress& progress) {
    const Size3& size = volume.study.image->size();
    const std::int64_t pages = size.z * volume.frames;
    std::vector<std::byte> slice(size.x * size.y * bytesOf(volume.type));
    out.writeWith([&](const std::filesystem::path& file) {
        const std::unique_ptr<TIFF, decltype(&TIFFClose)> handle(
            TIFFOpen(file.c_str(), pages * std::ssize(slice) < 3 * kGiB ? "w" : "w8"), TIFFClose);
        TIFF* tiff = handle.get();
        for (std::int64_t page = 0; tiff != nullptr && page < pages; ++page) {
            progress.report(static_cast<double>(page) / static_cast<double>(pages));
            TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(size.x));
            TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(size.y));
            TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(size.y));
            TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * bytesOf(volume.type)));
            TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
            TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
            TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
            TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
            if (page == 0) TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, omeDescription(volume).c_str());
            volume.fill(page, slice);
            if (TIFFWriteEncodedStrip(tiff, 0, slice.data(), std::ssize(slice)) < 0 ||
                !TIFFWriteDirectory(tiff))
                return false;
        }
        return tiff != nullptr;
    });
}

}  // namespace limn
