#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/base/progress.h"

// Which files and folders are studies.

namespace limn {

/// The file's name without its extension, which may be a double one such as .nii.gz; or the folder's name.
/// An array that is given as FILE/NAME is called FILE_NAME.
std::string studyName(const std::filesystem::path& study);

/// Those of the volume formats other than DICOM, in lower case and with their dot.
std::span<const std::string_view> volumeExtensions();

/// Whether the extension is one of those, or the path leads to an array.
bool hasVolumeExtension(const std::filesystem::path& file);

/// The same, but not the second file of a pair, a segmentation, or a file of arrays that holds no image.
bool isStudyFile(const std::filesystem::path& file);

/// The files of a folder in natural order, if they are the slices of one stack. PNG and JPEG files are that
/// only where there is no other study. Throws InputError.
std::vector<std::filesystem::path> sliceFilesIn(const std::filesystem::path& folder);

/// By the first few files within it. Throws InputError and Cancelled.
bool holdsDicomImages(const std::filesystem::path& folder, const std::stop_token& stop);

/// The studies directly in a folder, in natural order of their names: volume files, and subfolders of DICOM
/// files, of slices or of one volume file. `labels` and hidden entries are left out. Gives just `path`
/// if that is a file, or a folder of one DICOM study or one stack of slices; so more than one result means a
/// work list. Reads few headers and no voxels. Throws InputError if `path` cannot be read, and Cancelled.
std::vector<std::filesystem::path> findStudies(const std::filesystem::path& path,
                                               const Progress& progress = {});

}  // namespace limn
