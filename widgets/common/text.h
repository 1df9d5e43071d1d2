#pragma once

#include <QObject>
#include <QString>
#include <QTextDocument>
#include <filesystem>

// Between Qt's strings and the paths and names that core takes.

namespace limn {

inline std::filesystem::path toPath(const QString& text) {
    return text.toStdString();
}

inline QString toText(const std::filesystem::path& path) {
    return QString::fromStdString(path.string());
}

/// For tooltips and message boxes, which would render text that looks like HTML.
inline QString asPlain(const QString& text) {
    return text.contains('<') || text.contains('&') ? Qt::convertFromPlainText(text, Qt::WhiteSpaceNormal)
                                                    : text;
}

/// For menus and buttons, which would take an ampersand for a shortcut.
inline QString asCaption(QString text) {
    return text.replace('&', "&&");
}

/// A sentence to follow the report of an edit that has unchecked so many slices. Empty for none.
inline QString uncheckedText(std::size_t slices) {
    return slices == 0
               ? QString()
               : QObject::tr(" Checked slices that changed, and are no longer checked: %1.").arg(slices);
}

}  // namespace limn
