#pragma once

#include <QColor>
#include <QIcon>

namespace limn {

/// Colours for whatever is painted by hand. resources/theme/dark.qss styles the standard widgets.
namespace colours {
inline constexpr QColor kViewport{0x08, 0x09, 0x0b};
inline constexpr QColor kBase{0x14, 0x17, 0x1c};
inline constexpr QColor kPanel{0x1b, 0x1f, 0x26};
inline constexpr QColor kBorder{0x34, 0x3b, 0x46};
inline constexpr QColor kText{0xe3, 0xe7, 0xed};
inline constexpr QColor kQuietText{0x93, 0x9c, 0xaa};
inline constexpr QColor kDisabledText{0x69, 0x71, 0x7e};
inline constexpr QColor kAccent{0x56, 0xb4, 0xe9};
inline constexpr QColor kDone{0x4c, 0xc3, 0x9a};
inline constexpr QColor kWarning{0xe8, 0xb0, 0x4b};
}  // namespace colours

/// Gives the running QApplication the dark theme. It also styles widgets by boolean properties:
/// "primary" for the main button, and "quiet" for a QLabel of secondary text.
void applyTheme();

/// The icon resources/icons/<name>.svg.
QIcon icon(const QString& name);

}  // namespace limn
