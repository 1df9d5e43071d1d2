#pragma once

#include "core/io/dicom/stacks.h"
#include "core/io/open_study.h"
#include "core/io/volumes/volume_reader.h"

namespace limn::dicom {

/// Reads stack `number`, from 0. Throws InputError.
std::unique_ptr<VolumeReader> openStack(Stacks stacks, std::size_t number);

/// Also describes a stack that cannot be opened.
SeriesSummary summaryOf(const Stack& stack, Thumbnails thumbnails);

}  // namespace limn::dicom
