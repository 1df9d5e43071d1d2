#include "core/io/dicom/derived_file.h"

#include <gdcmUIDGenerator.h>

#include "core/io/byte_stream.h"
#include "core/io/text.h"

namespace limn::dicom {

std::string newUid() {
    return gdcm::UIDGenerator().Generate();
}

bool refersToImages(const DicomReference& source) {
    return !source.seriesUid.empty() || !source.slices().front().classUid.empty();
}

DataSetWriter referenceTo(const DicomSliceReference& slice, DataSetWriter::Form form) {
    return DataSetWriter(form)
        .put(kReferencedClassUid, slice.classUid)
        .put(kReferencedInstanceUid, slice.instanceUid);
}

void inherit(DataSetWriter& data, const DicomReference& source) {
    constexpr std::string_view kUtf8 = "ISO_IR 192";
    for (const Attribute& attribute : kInherited) {
        const std::string& value = source.attributes.at(attribute.tag);
        data.put(attribute, attribute.vr == "UI" && value.empty() ? newUid() : value);
    }
    data.put(kCharacterSet, kUtf8);
}

std::string shortNameOf(const LabelInfo& label) {
    constexpr std::size_t kLongest = 64;
    const std::string name = singleLine(label.name, "\\");
    // The limit counts characters, and not their bytes.
    std::size_t length = 0;
    for (std::size_t letters = 0; length < name.size(); ++length) {
        if ((name[length] & 0xC0) != 0x80 && letters++ == kLongest) break;
    }
    return length > 0 ? name.substr(0, length) : LabelInfo::standard(label.id).name;
}

std::string fileOf(DataSetWriter& data, std::string_view classUid) {
    constexpr std::string_view kLimnImplementation = "2.25.201944157532307218631596470882536917541",
                               kImplicitLittleEndian = "1.2.840.10008.1.2";
    const std::string instance = newUid();
    data.put(kClassUid, classUid).put(kInstanceUid, instance).put(kSeriesUid, newUid());
    data.put(kSeriesNumber, "300").put(kInstanceNumber, "1").put(kSeriesDescription, "Limn labels");
    data.put(kManufacturer, "Limn")
        .put(kModelName, "Limn")
        .put(kSerialNumber, "0")
        .put(kSoftwareVersions, LIMN_VERSION);

    DataSetWriter meta;
    meta.put(kFileMetaVersion, std::string_view("\0\1", 2))
        .put(kMediaClassUid, classUid)
        .put(kMediaInstanceUid, instance);
    meta.put(kTransferSyntax,
             data.form() == DataSetWriter::Form::Implicit ? kImplicitLittleEndian : kExplicitLittleEndian);
    meta.put(kImplementationUid, kLimnImplementation);
    meta.put(kFileMetaLength, bytesOfNumber(static_cast<std::uint32_t>(meta.bytes().size())));
    return std::string(128, '\0').append("DICM").append(meta.bytes()).append(data.bytes());
}

Warnings warningsAbout(const std::string& format, const Study& study, const std::vector<std::string>& lost) {
    const DicomReference& source = *study.source->dicom;
    Warnings warnings;
    if (!refersToImages(source)) {
        warnings.emplace_back(
            "The study is no DICOM series, so the file refers to no patient and no images. Programs that "
            "place it by position can read it.");
    }
    if (std::ssize(source.slices()) != study.image->size().z) {
        warnings.push_back(format + " holds the series' own " +
                           counted(std::ssize(source.slices()), "slice") +
                           ", not the interpolated ones between them.");
    }
    if (!lost.empty())
        warnings.push_back("Left out, as they lie only on interpolated slices: " + someOf(lost) + ".");
    if (!study.source->geometry.matches(study.geometry()))
        warnings.push_back(format + " keeps the series' own spacing, not the one that was set.");
    return warnings;
}

}  // namespace limn::dicom
