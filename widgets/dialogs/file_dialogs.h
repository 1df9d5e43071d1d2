#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "core/io/export.h"

class QString;
class QWidget;

// Each call returns at once. `chosen` is not called if the user cancels.

namespace limn {

using PathChosen = std::function<void(const std::filesystem::path&)>;

/// Every file that may hold an image or labels.
QString volumeFilter();

/// `filter` is Qt's, as in "Label tables (*.label *.ctbl)". All files are offered too.
void chooseFileToOpen(QWidget& window, const QString& title, const std::filesystem::path& folder,
                      const QString& filter, const PathChosen& chosen);

void chooseFolder(QWidget& window, const QString& title, const std::filesystem::path& folder,
                  const PathChosen& chosen);

/// `suggestion` has no extension. The name's extension follows the kind that is chosen.
void chooseFileToSave(QWidget& window, const QString& title, const std::filesystem::path& suggestion,
                      std::span<const FileKind> kinds, const PathChosen& chosen);

}  // namespace limn
