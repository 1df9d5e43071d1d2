#include "core/io/dicom/image_plane.h"

#include <algorithm>
#include <array>
#include <set>

#include "core/io/text.h"

namespace limn::dicom {
namespace {

/// A frame's attributes while they are gathered; later sources override earlier ones.
struct Gathered {
    ImagePlane plane;
    bool hasPosition = false, hasDirections = false;

    void takePosition(const DataSet& data) {
        const std::vector<double> at = data.numbers(kImagePosition);
        if (at.size() != 3) return;
        plane.position = {at[0], at[1], at[2]};
        hasPosition = (plane.position - WorldPoint{}).length() < 1e12;
    }

    void takeDirections(const DataSet& data) {
        const std::vector<double> cosines = data.numbers(kImageOrientation);
        if (cosines.size() != 6) return;
        const WorldVector across = WorldVector{cosines[0], cosines[1], cosines[2]}.normalised();
        const WorldVector down = WorldVector{cosines[3], cosines[4], cosines[5]}.normalised();
        hasDirections = across.cross(down).length() > 0.5;
        if (!hasDirections) return;
        plane.across = across;
        plane.down = down;
    }

    void takeMeasures(const DataSet& data) {
        for (const Attribute& attribute : {kImagerPixelSpacing, kPixelSpacing}) {
            const std::vector<double> lengths = data.numbers(attribute);
            if (lengths.size() != 2 || lengths[0] <= 0 || lengths[1] <= 0) continue;
            plane.height = lengths[0];
            plane.width = lengths[1];
        }
        plane.thickness = std::abs(data.number(kSliceThickness, plane.thickness));
        plane.spacing = std::abs(data.number(kSpacingBetweenSlices, plane.spacing));
    }

    /// Only if all its pictures of tissue have one scale.
    void takeUltrasoundScale(const DataSet& data) {
        constexpr int kPicture = 1, kCentimetres = 3;
        std::set<std::array<double, 2>> scales;
        for (const DataSet& region : data.items(kUltrasoundRegions)) {
            const std::array scale{10 * std::abs(region.binaryNumber(kRegionStepX)),
                                   10 * std::abs(region.binaryNumber(kRegionStepY))};
            if (region.unsignedShort(kRegionFormat, 0) == kPicture &&
                region.unsignedShort(kRegionUnitX, 0) == kCentimetres &&
                region.unsignedShort(kRegionUnitY, 0) == kCentimetres && std::isnormal(scale[0]) &&
                std::isnormal(scale[1]))
                scales.insert(scale);
        }
        if (scales.size() != 1) return;
        plane.width = scales.begin()->front();
        plane.height = scales.begin()->back();
    }

    void takeRescale(const DataSet& data) {
        const double slope = data.number(kRescaleSlope, data.number(kDoseGridScaling, plane.rescale.slope));
        plane.rescale = {slope != 0 ? slope : 1, data.number(kRescaleIntercept, plane.rescale.intercept)};
    }

    void takeGroups(const DataSet& groups) {
        takePosition(groups.firstItem(kPlanePosition));
        takeDirections(groups.firstItem(kPlaneOrientation));
        takeMeasures(groups.firstItem(kPixelMeasures));
        takeRescale(groups.firstItem(kPixelValueTransformation));
        plane.segment =
            groups.firstItem(kSegmentIdentification).unsignedShort(kReferencedSegmentNumber, plane.segment);
        // The low half of a little-endian number.
        if (const int index = groups.firstItem(kFrameContent).unsignedShort(kTemporalIndex, 0); index > 0)
            plane.temporalPosition = index;
        if (const double delay = groups.firstItem(kCardiacSynchronisation).binaryNumber(kCardiacTriggerDelay);
            std::isnormal(delay))
            plane.triggerTime = delay;
        const DataSet source = groups.firstItem(kDerivationImages).firstItem(kSourceImages);
        plane.sourceUid = source.text(kReferencedInstanceUid);
        plane.sourceFrame = static_cast<int>(std::clamp(source.number(kReferencedFrame, 0), 0.0, 1e9));
    }
};

}  // namespace

std::vector<ImagePlane> planesOf(const DicomFile& file, int frames, Reading reading) {
    const DataSet& data = file.data();
    Gathered shared;
    for (const DataSet& source : {data.firstItem(kDetectorInformation), data}) {
        shared.takePosition(source);
        shared.takeDirections(source);
    }
    shared.takeUltrasoundScale(data);
    shared.takeMeasures(data);
    for (const Attribute& attribute : {kRescaleSlope, kRescaleIntercept}) {
        if (data.text(attribute).empty() || !data.numbers(attribute).empty()) continue;
        throw InputError(
            file.path(),
            "The rescale \"" + singleLine(data.text(attribute).substr(0, 32)) + "\" is no number",
            "Export the file again");
    }
    shared.takeRescale(data);
    shared.plane.temporalPosition = data.number(kTemporalPosition, 0);
    shared.plane.triggerTime = data.number(kTriggerTime, 0);
    shared.takeGroups(data.firstItem(kSharedGroups));

    const std::vector<DataSet> perFrame = data.items(kPerFrameGroups);
    if (!perFrame.empty() && std::ssize(perFrame) != frames) throwDamaged(file.path());
    // Dose grids and nuclear medicine place only the first frame, and give the others' distances from it.
    const std::vector<double> offsets = data.numbers(kGridFrameOffsets);
    const double step = data.number(kSpacingBetweenSlices, 0);

    std::vector<ImagePlane> planes;
    for (int frame = 0; frame < frames; ++frame) {
        Gathered own = shared;
        if (!perFrame.empty()) {
            own.takeGroups(perFrame[frame]);
        } else if (frames > 1) {
            const bool listed = std::ssize(offsets) == frames;
            const int slice = reading == Reading::ByMeaning
                                  ? data.unsignedShort(kSliceVector, frame + 1, frame) - 1
                                  : frame;
            own.plane.position = own.plane.position +
                                 own.plane.normal() * (listed ? offsets[frame] - offsets[0] : step * slice);
            own.plane.temporalPosition = data.unsignedShort(kTimeSlotVector, 0, frame);
            own.hasPosition = own.hasPosition && (listed || step != 0) &&
                              (own.plane.position - WorldPoint{}).length() < 1e12;
        }
        own.plane.placed = own.hasPosition && own.hasDirections;
        planes.push_back(std::move(own.plane));
    }
    return planes;
}

}  // namespace limn::dicom
