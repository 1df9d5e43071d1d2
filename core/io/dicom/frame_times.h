#pragma once

#include "core/io/dicom/stacks.h"
#include "core/volume/time_axis.h"

namespace limn::dicom {

/// What the stack's slices at one position, in their order, say of time. Nothing if they do not say what they
/// are.
std::optional<TimeAxis> timeOfFrames(const Stack& stack, std::span<const std::size_t> slices);

}  // namespace limn::dicom
