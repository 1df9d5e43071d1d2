#pragma once

#include "core/session/folder_layout.h"

namespace limn {

/// Gives the layout the labels, regions and channels that its dataset.json or datastore_v2.json declares, and
/// warns of whatever cannot be used.
void readDeclaredLabels(FolderLayout& layout);

}  // namespace limn
