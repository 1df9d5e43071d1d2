#pragma once

#include <QMenu>

namespace limn {

/// For commands, which belong to no class.
inline QString tr(const char* text) {
    return QMenu::tr(text);
}

}  // namespace limn
