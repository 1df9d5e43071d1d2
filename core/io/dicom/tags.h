#pragma once

#include <cstdint>
#include <string_view>

namespace limn::dicom {

/// The group in the high half, and the element in the low one.
using Tag = std::uint32_t;

/// A tag and its value representation, which writing needs.
struct Attribute {
    Tag tag;
    std::string_view vr;
};

inline constexpr Attribute kFileMetaLength{0x00020000, "UL"};
inline constexpr Attribute kFileMetaVersion{0x00020001, "OB"};
inline constexpr Attribute kMediaClassUid{0x00020002, "UI"};
inline constexpr Attribute kMediaInstanceUid{0x00020003, "UI"};
inline constexpr Attribute kTransferSyntax{0x00020010, "UI"};
inline constexpr Attribute kImplementationUid{0x00020012, "UI"};
inline constexpr Attribute kCharacterSet{0x00080005, "CS"};
inline constexpr Attribute kImageType{0x00080008, "CS"};
inline constexpr Attribute kClassUid{0x00080016, "UI"};
inline constexpr Attribute kInstanceUid{0x00080018, "UI"};
inline constexpr Attribute kStudyDate{0x00080020, "DA"};
inline constexpr Attribute kSeriesDate{0x00080021, "DA"};
inline constexpr Attribute kAcquisitionDate{0x00080022, "DA"};
inline constexpr Attribute kContentDate{0x00080023, "DA"};
inline constexpr Attribute kStudyTime{0x00080030, "TM"};
inline constexpr Attribute kSeriesTime{0x00080031, "TM"};
inline constexpr Attribute kAcquisitionTime{0x00080032, "TM"};
inline constexpr Attribute kContentTime{0x00080033, "TM"};
inline constexpr Attribute kAccessionNumber{0x00080050, "SH"};
inline constexpr Attribute kModality{0x00080060, "CS"};
inline constexpr Attribute kManufacturer{0x00080070, "LO"};
inline constexpr Attribute kReferringPhysician{0x00080090, "PN"};
inline constexpr Attribute kCodeValue{0x00080100, "SH"};
inline constexpr Attribute kCodingScheme{0x00080102, "SH"};
inline constexpr Attribute kCodeMeaning{0x00080104, "LO"};
inline constexpr Attribute kUtcOffset{0x00080201, "SH"};
inline constexpr Attribute kStudyDescription{0x00081030, "LO"};
inline constexpr Attribute kSeriesDescription{0x0008103E, "LO"};
inline constexpr Attribute kOperatorsName{0x00081070, "PN"};
inline constexpr Attribute kModelName{0x00081090, "LO"};
inline constexpr Attribute kReferencedSeries{0x00081115, "SQ"};
inline constexpr Attribute kReferencedInstances{0x0008114A, "SQ"};
inline constexpr Attribute kReferencedClassUid{0x00081150, "UI"};
inline constexpr Attribute kReferencedInstanceUid{0x00081155, "UI"};
inline constexpr Attribute kReferencedFrame{0x00081160, "IS"};
inline constexpr Attribute kSourceImages{0x00082112, "SQ"};
inline constexpr Attribute kDerivationImages{0x00089124, "SQ"};
inline constexpr Attribute kDerivationCodes{0x00089215, "SQ"};
inline constexpr Attribute kGeScanDateTime{0x0009100D, "DT"};
inline constexpr Attribute kPatientName{0x00100010, "PN"};
inline constexpr Attribute kPatientId{0x00100020, "LO"};
inline constexpr Attribute kPatientBirthDate{0x00100030, "DA"};
inline constexpr Attribute kPatientSex{0x00100040, "CS"};
inline constexpr Attribute kPatientSize{0x00101020, "DS"};
inline constexpr Attribute kPatientWeight{0x00101030, "DS"};
inline constexpr Attribute kSliceThickness{0x00180050, "DS"};
inline constexpr Attribute kEchoNumbers{0x00180086, "IS"};
inline constexpr Attribute kSpacingBetweenSlices{0x00180088, "DS"};
inline constexpr Attribute kSerialNumber{0x00181000, "LO"};
inline constexpr Attribute kSoftwareVersions{0x00181020, "LO"};
inline constexpr Attribute kTriggerTime{0x00181060, "DS"};
inline constexpr Attribute kInjectionTime{0x00181072, "TM"};
inline constexpr Attribute kTotalDose{0x00181074, "DS"};
inline constexpr Attribute kHalfLife{0x00181075, "DS"};
inline constexpr Attribute kInjectionDateTime{0x00181078, "DT"};
inline constexpr Attribute kImagerPixelSpacing{0x00181164, "DS"};
inline constexpr Attribute kFrameDuration{0x00181242, "IS"};
inline constexpr Attribute kUltrasoundRegions{0x00186011, "SQ"};
inline constexpr Attribute kRegionFormat{0x00186012, "US"};
inline constexpr Attribute kRegionUnitX{0x00186024, "US"};
inline constexpr Attribute kRegionUnitY{0x00186026, "US"};
inline constexpr Attribute kRegionStepX{0x0018602C, "FD"};
inline constexpr Attribute kRegionStepY{0x0018602E, "FD"};
inline constexpr Attribute kSiemensMosaicCount{0x0019100A, "US"};
inline constexpr Attribute kCardiacSynchronisation{0x00189118, "SQ"};
inline constexpr Attribute kStudyUid{0x0020000D, "UI"};
inline constexpr Attribute kSeriesUid{0x0020000E, "UI"};
inline constexpr Attribute kStudyId{0x00200010, "SH"};
inline constexpr Attribute kSeriesNumber{0x00200011, "IS"};
inline constexpr Attribute kAcquisitionNumber{0x00200012, "IS"};
inline constexpr Attribute kInstanceNumber{0x00200013, "IS"};
inline constexpr Attribute kImagePosition{0x00200032, "DS"};
inline constexpr Attribute kImageOrientation{0x00200037, "DS"};
inline constexpr Attribute kFrameOfReferenceUid{0x00200052, "UI"};
inline constexpr Attribute kTemporalPosition{0x00200100, "IS"};
inline constexpr Attribute kPositionReference{0x00201040, "LO"};
inline constexpr Attribute kImageComments{0x00204000, "LT"};
inline constexpr Attribute kFrameContent{0x00209111, "SQ"};
inline constexpr Attribute kPlanePosition{0x00209113, "SQ"};
inline constexpr Attribute kPlaneOrientation{0x00209116, "SQ"};
inline constexpr Attribute kTemporalIndex{0x00209128, "UL"};
inline constexpr Attribute kCardiacTriggerDelay{0x00209153, "FD"};
inline constexpr Attribute kDimensionIndexValues{0x00209157, "UL"};
inline constexpr Attribute kDimensionOrganisationUid{0x00209164, "UI"};
inline constexpr Attribute kDimensionIndexPointer{0x00209165, "AT"};
inline constexpr Attribute kFunctionalGroupPointer{0x00209167, "AT"};
inline constexpr Attribute kDimensionOrganisations{0x00209221, "SQ"};
inline constexpr Attribute kDimensionIndices{0x00209222, "SQ"};
inline constexpr Attribute kSamplesPerPixel{0x00280002, "US"};
inline constexpr Attribute kPhotometric{0x00280004, "CS"};
inline constexpr Attribute kPlanarConfiguration{0x00280006, "US"};
inline constexpr Attribute kNumberOfFrames{0x00280008, "IS"};
inline constexpr Attribute kRows{0x00280010, "US"};
inline constexpr Attribute kColumns{0x00280011, "US"};
inline constexpr Attribute kPixelSpacing{0x00280030, "DS"};
inline constexpr Attribute kCorrectedImage{0x00280051, "CS"};
inline constexpr Attribute kBitsAllocated{0x00280100, "US"};
inline constexpr Attribute kBitsStored{0x00280101, "US"};
inline constexpr Attribute kHighBit{0x00280102, "US"};
inline constexpr Attribute kPixelRepresentation{0x00280103, "US"};
inline constexpr Attribute kRescaleIntercept{0x00281052, "DS"};
inline constexpr Attribute kRescaleSlope{0x00281053, "DS"};
inline constexpr Attribute kLocationsPreserved{0x0028135A, "CS"};
inline constexpr Attribute kLossyCompression{0x00282110, "CS"};
inline constexpr Attribute kLossyRatio{0x00282112, "DS"};
inline constexpr Attribute kLossyMethod{0x00282114, "CS"};
inline constexpr Attribute kModalityLut{0x00283000, "SQ"};
inline constexpr Attribute kLutDescriptor{0x00283002, "US"};
inline constexpr Attribute kLutData{0x00283006, "OW"};
inline constexpr Attribute kPixelMeasures{0x00289110, "SQ"};
inline constexpr Attribute kPixelValueTransformation{0x00289145, "SQ"};
inline constexpr Attribute kSiemensImageHeader{0x00291010, "OB"};
inline constexpr Attribute kSiemensSeriesHeader{0x00291020, "OB"};
inline constexpr Attribute kPurposeOfReference{0x0040A170, "SQ"};
inline constexpr Attribute kRadiopharmaceuticals{0x00540016, "SQ"};
inline constexpr Attribute kDetectorInformation{0x00540022, "SQ"};
inline constexpr Attribute kTimeSlotVector{0x00540070, "US"};
inline constexpr Attribute kSliceVector{0x00540080, "US"};
inline constexpr Attribute kUnits{0x00541001, "CS"};
inline constexpr Attribute kSuvType{0x00541006, "CS"};
inline constexpr Attribute kDecayCorrection{0x00541102, "CS"};
inline constexpr Attribute kFrameReferenceTime{0x00541300, "DS"};
inline constexpr Attribute kSegmentationType{0x00620001, "CS"};
inline constexpr Attribute kSegments{0x00620002, "SQ"};
inline constexpr Attribute kSegmentCategory{0x00620003, "SQ"};
inline constexpr Attribute kSegmentNumber{0x00620004, "US"};
inline constexpr Attribute kSegmentLabel{0x00620005, "LO"};
inline constexpr Attribute kSegmentDescription{0x00620006, "ST"};
inline constexpr Attribute kSegmentAlgorithmType{0x00620008, "CS"};
inline constexpr Attribute kSegmentAlgorithmName{0x00620009, "LO"};
inline constexpr Attribute kSegmentIdentification{0x0062000A, "SQ"};
inline constexpr Attribute kReferencedSegmentNumber{0x0062000B, "US"};
inline constexpr Attribute kDisplayLab{0x0062000D, "US"};
inline constexpr Attribute kMaximumFraction{0x0062000E, "US"};
inline constexpr Attribute kSegmentType{0x0062000F, "SQ"};
inline constexpr Attribute kSegmentsOverlap{0x00620013, "CS"};
inline constexpr Attribute kUnitedImagingSlices{0x00651051, "SQ"};
inline constexpr Attribute kContentLabel{0x00700080, "CS"};
inline constexpr Attribute kContentDescription{0x00700081, "LO"};
inline constexpr Attribute kContentCreator{0x00700084, "PN"};
inline constexpr Attribute kSiemensDecayDateTime{0x00711022, "DT"};
inline constexpr Attribute kGridFrameOffsets{0x3004000C, "DS"};
inline constexpr Attribute kDoseUnits{0x30040002, "CS"};
inline constexpr Attribute kDoseGridScaling{0x3004000E, "DS"};
inline constexpr Attribute kStructureSetLabel{0x30060002, "SH"};
inline constexpr Attribute kStructureSetDate{0x30060008, "DA"};
inline constexpr Attribute kStructureSetTime{0x30060009, "TM"};
inline constexpr Attribute kReferencedFramesOfReference{0x30060010, "SQ"};
inline constexpr Attribute kReferencedStudies{0x30060012, "SQ"};
inline constexpr Attribute kReferencedRtSeries{0x30060014, "SQ"};
inline constexpr Attribute kContourImages{0x30060016, "SQ"};
inline constexpr Attribute kStructureSetRois{0x30060020, "SQ"};
inline constexpr Attribute kRoiNumber{0x30060022, "IS"};
inline constexpr Attribute kReferencedFrameOfReferenceUid{0x30060024, "UI"};
inline constexpr Attribute kRoiName{0x30060026, "LO"};
inline constexpr Attribute kRoiColour{0x3006002A, "IS"};
inline constexpr Attribute kRoiAlgorithm{0x30060036, "CS"};
inline constexpr Attribute kRoiContours{0x30060039, "SQ"};
inline constexpr Attribute kContours{0x30060040, "SQ"};
inline constexpr Attribute kContourType{0x30060042, "CS"};
inline constexpr Attribute kSlabThickness{0x30060044, "DS"};
inline constexpr Attribute kContourPointCount{0x30060046, "IS"};
inline constexpr Attribute kContourData{0x30060050, "DS"};
inline constexpr Attribute kRoiObservations{0x30060080, "SQ"};
inline constexpr Attribute kObservationNumber{0x30060082, "IS"};
inline constexpr Attribute kReferencedRoiNumber{0x30060084, "IS"};
inline constexpr Attribute kRoiType{0x300600A4, "CS"};
inline constexpr Attribute kRoiInterpreter{0x300600A6, "PN"};
inline constexpr Attribute kSharedGroups{0x52009229, "SQ"};
inline constexpr Attribute kPerFrameGroups{0x52009230, "SQ"};
inline constexpr Attribute kPhilipsCreator{0x70530010, "LO"};
inline constexpr Attribute kPhilipsSuvScale{0x70531000, "DS"};
inline constexpr Attribute kPhilipsActivityScale{0x70531009, "DS"};
inline constexpr Attribute kFloatPixelData{0x7FE00008, "OF"};
inline constexpr Attribute kPixelData{0x7FE00010, "OB"};

inline constexpr Tag kItem = 0xFFFEE000, kItemEnd = 0xFFFEE00D, kSequenceEnd = 0xFFFEE0DD;
inline constexpr std::uint32_t kUndefinedLength = 0xFFFFFFFF;

/// What a segmentation repeats of the images that it refers to.
inline constexpr Attribute kInherited[] = {
    kStudyDate,   kStudyTime,           kAccessionNumber,  kReferringPhysician, kStudyDescription,
    kPatientName, kPatientId,           kPatientBirthDate, kPatientSex,         kStudyUid,
    kStudyId,     kFrameOfReferenceUid, kPositionReference};

/// What it repeats too, if they were compressed with loss.
inline constexpr Attribute kLossiness[] = {kLossyCompression, kLossyRatio, kLossyMethod};

inline constexpr std::string_view kExplicitLittleEndian = "1.2.840.10008.1.2.1";

}  // namespace limn::dicom
