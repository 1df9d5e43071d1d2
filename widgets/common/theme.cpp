#include "widgets/common/theme.h"

#include <QApplication>
#include <QFile>
#include <QFont>
#include <QPainter>
#include <QPalette>
#include <QProxyStyle>
#include <map>

namespace limn {
namespace {

/// Fusion, with icons that suit a dark ground.
class DarkStyle : public QProxyStyle {
public:
    DarkStyle() : QProxyStyle("Fusion") {}

    /// Those of the file dialog are black.
    QIcon standardIcon(StandardPixmap which, const QStyleOption* option,
                       const QWidget* widget) const override {
        static const std::map<StandardPixmap, const char*> kOurs{
            {SP_ArrowBack, "chevron-left"},        {SP_ArrowForward, "chevron-right"},
            {SP_FileDialogToParent, "chevron-up"}, {SP_FileDialogNewFolder, "add"},
            {SP_FileDialogListView, "sort"},       {SP_FileDialogDetailedView, "table"},
            {SP_LineEditClearButton, "close"}};
        return kOurs.contains(which) ? icon(kOurs.at(which))
                                     : QProxyStyle::standardIcon(which, option, widget);
    }

    /// Fusion greys a disabled icon, which leaves our grey ones as they were.
    QPixmap generatedIconPixmap(QIcon::Mode mode, const QPixmap& pixmap,
                                const QStyleOption* option) const override {
        if (mode != QIcon::Disabled) return QProxyStyle::generatedIconPixmap(mode, pixmap, option);
        QPixmap faded = pixmap;
        QPainter painter(&faded);
        painter.setCompositionMode(QPainter::CompositionMode_DestinationIn);
        painter.fillRect(faded.rect(), QColor(0, 0, 0, 90));
        return faded;
    }
};

}  // namespace

void applyTheme() {
    QApplication::setStyle(new DarkStyle);

    QPalette palette(colours::kBorder, colours::kPanel);
    palette.setColor(QPalette::Base, colours::kBase);
    palette.setColor(QPalette::AlternateBase, colours::kPanel);
    palette.setColor(QPalette::Highlight, {0x28, 0x45, 0x5b});
    palette.setColor(QPalette::Accent, colours::kAccent);
    palette.setColor(QPalette::Link, colours::kAccent);
    palette.setColor(QPalette::PlaceholderText, colours::kQuietText);
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
        palette.setColor(role, colours::kText);
        palette.setColor(QPalette::Disabled, role, colours::kDisabledText);
    }
    QApplication::setPalette(palette);

    QFont font = QApplication::font();
    if (font.family() == "Sans Serif") {  // no desktop has chosen one
        font.setFamilies({"Ubuntu", "Noto Sans", font.family()});
        font.setPointSize(10);
        QApplication::setFont(font);
    }

    QFile sheet(":/theme/dark.qss");
    if (sheet.open(QIODevice::ReadOnly)) qApp->setStyleSheet(QString::fromUtf8(sheet.readAll()));
    QApplication::setWindowIcon(icon("limn"));
}

QIcon icon(const QString& name) {
    return QIcon(":/icons/" + name + ".svg");
}

}  // namespace limn
