#pragma once

#include "core/io/dicom/data_set.h"
#include "core/io/study.h"
#include "core/io/study_source.h"
#include "core/volume/label_set.h"

// What Limn's DICOM SEG and RTSTRUCT files have in common.
namespace limn::dicom {

std::string newUid();
bool refersToImages(const DicomReference& source);
DataSetWriter referenceTo(const DicomSliceReference& slice,
                          DataSetWriter::Form form = DataSetWriter::Form::Explicit);
/// Copies the patient and the study, with new UIDs for those that are missing.
void inherit(DataSetWriter& data, const DicomReference& source);
/// Cut to the length of a DICOM long string.
std::string shortNameOf(const LabelInfo& label);
/// Makes the data a new series of that class, and gives the bytes of its file.
std::string fileOf(DataSetWriter& data, std::string_view classUid);
/// Where the format cannot hold the labels as they are. `lost` are those that lie on none of the slices.
Warnings warningsAbout(const std::string& format, const Study& study, const std::vector<std::string>& lost);

}  // namespace limn::dicom
