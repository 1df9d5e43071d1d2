#pragma once

#include "widgets/commands/actions.h"

namespace limn {

/// Adds an image to the open case. If it has several DICOM series, the user chooses one.
void addImage(const Actions& actions, const std::filesystem::path& path, std::optional<int> series = {});

/// Returns the action that adds an image.
QAction* addImageCommands(const Actions& actions, QMenu& menu);

}  // namespace limn
