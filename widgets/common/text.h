#pragma once

#include <QString>
#include <filesystem>

// Between Qt's strings and the paths that core takes.

namespace limn {

inline std::filesystem::path toPath(const QString& text) {
    return text.toStdString();
}

inline QString toText(const std::filesystem::path& path) {
    return QString::fromStdString(path.string());
}

}  // namespace limn
