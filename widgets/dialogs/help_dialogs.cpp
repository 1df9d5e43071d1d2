#include "widgets/dialogs/help_dialogs.h"

#include <QApplication>
#include <QClipboard>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLabel>
#include <QMenuBar>
#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QOpenGLFunctions>
#include <QPushButton>
#include <QTextBrowser>
#include <QVBoxLayout>

#include "core/base/parallel.h"
#include "widgets/common/theme.h"
#include "widgets/dialogs/question.h"

namespace limn {
namespace {

QString bytes(std::int64_t count) {
    return QString::fromStdString(formatBytes(count));
}

QString graphics() {
    QOffscreenSurface surface;
    surface.create();
    QOpenGLContext context;
    if (!context.create() || !context.makeCurrent(&surface)) return "none";
    const auto text = [&](GLenum name) {
        return QString::fromUtf8(reinterpret_cast<const char*>(context.functions()->glGetString(name)));
    };
    return text(GL_RENDERER) + ", " + text(GL_VERSION);
}

/// Shows `top`, if any, over a page of text.
QDialogButtonBox* showPage(QWidget& window, const QString& title, QWidget* top, const QString& html,
                           const QSize& size) {
    auto* dialog = new QDialog(&window);
    dialog->setWindowTitle(title);
    auto* page = new QTextBrowser;
    page->setAccessibleName(title);
    page->setHtml(html);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    auto* column = new QVBoxLayout(dialog);
    if (top) column->addWidget(top);
    column->addWidget(page);
    column->addWidget(buttons);
    dialog->resize(size);
    showDialog(dialog);
    return buttons;
}

QString heading(QString title) {
    return "<tr><td colspan=2 style='padding-top:10px'><b>" + title.remove('&') + "</b></td></tr>";
}

QString row(const QString& what, const QString& keys) {
    return QString("<tr><td>%1</td><td style='padding-left:14px; color:%2'>%3</td></tr>")
        .arg(what.toHtmlEscaped(), colours::kAccent.name(), keys.toHtmlEscaped());
}

QString rowsOf(const QMenu& menu, const QString& prefix = {}) {
    QString rows;
    for (const QAction* action : menu.actions()) {
        QStringList keys;
        for (const QKeySequence& key : action->shortcuts()) keys << key.toString(QKeySequence::NativeText);
        keys.removeDuplicates();
        if (!keys.isEmpty())
            rows += row((prefix + action->text()).remove('&').remove("…"), keys.join("  or  "));
        if (const QMenu* inner = action->menu()) rows += rowsOf(*inner, action->text() + ": ");
    }
    return rows;
}

}  // namespace

QString diagnostics(Workbench& bench) {
    const ComputeSettings settings = bench.compute().settings();
    QStringList lines{
        QString("Limn " LIMN_VERSION),
        QString("Qt %1 (%2), VTK " LIMN_VTK_VERSION).arg(qVersion(), QApplication::platformName()),
        QString("%1, kernel %2, %3, %4 threads")
            .arg(QSysInfo::prettyProductName(), QSysInfo::kernelVersion(), QSysInfo::currentCpuArchitecture())
            .arg(threadCount()),
        "OpenGL: " + graphics(),
        "Device: " + QStringList{"auto", "cpu", "cuda"}[static_cast<int>(settings.device)]};
    if (const std::optional<GpuStatus> gpu = bench.compute().gpuStatus()) {
        lines << QString("GPU %1: %2, %3 of %4 free, driver %5")
                     .arg(gpu->card.number)
                     .arg(QString::fromStdString(gpu->card.name), bytes(gpu->card.freeBytes),
                          bytes(gpu->card.totalBytes), QString::fromStdString(gpu->driverVersion))
              << QString("GPU budget: %1, of which %2 in use")
                     .arg(bytes(gpu->budgetBytes), bytes(gpu->ourBytes));
    } else {
        lines << "GPU: none that can be used";
    }
    if (bench.session() && bench.session()->refinement().status().report) {
        const RefineReport& report = *bench.session()->refinement().status().report;
        lines << QString("Last refinement: %1 ms, %2 on the GPU, %3 on the host. %4")
                     .arg(report.run.milliseconds, 0, 'f', 0)
                     .arg(bytes(report.run.peakDeviceBytes), bytes(report.run.peakHostBytes),
                          QString::fromStdString(report.explanation()));
    }
    return lines.join('\n');
}

void showAbout(QWidget& window, const QString& diagnosticsText) {
    auto* about = new QLabel(QDialog::tr("<h2>Limn " LIMN_VERSION "</h2>"
                                         "<p>Label CT, MR and microscopy volumes with a few strokes.<br>"
                                         "Research software, not a medical device.<br>"
                                         "Made with Qt, VTK and ITK.</p>"));
    about->setMargin(6);
    QDialogButtonBox* buttons = showPage(window, QDialog::tr("About Limn"), about,
                                         diagnosticsText.toHtmlEscaped().replace('\n', "<br>"), {560, 380});
    QPushButton* copy = buttons->addButton(QDialog::tr("Copy Diagnostics"), QDialogButtonBox::ActionRole);
    QObject::connect(copy, &QPushButton::clicked, copy, [copy, diagnosticsText] {
        QApplication::clipboard()->setText(diagnosticsText);
        copy->setText(QDialog::tr("Copied"));
    });
}

void showShortcutSheet(QWidget& window, const QMenuBar& menus) {
    const auto tr = [](const char* text) { return QDialog::tr(text); };
    QStringList parts{heading(tr("Slice views")) + row(tr("Use the tool"), tr("Drag")) +
                      row(tr("Change slice"), tr("Wheel  or  arrows")) +
                      row(tr("Zoom"), tr("Right-drag  or  Ctrl+wheel")) +
                      row(tr("Pan"), tr("Middle-drag  or  Ctrl+Shift+drag")) +
                      row(tr("Window and level"), tr("Ctrl+drag")) +
                      row(tr("Move the crosshair"), tr("Shift+move  or  Shift+arrows")) +
                      row(tr("Use the tool at the crosshair"), tr("Hold Space")) +
                      row(tr("Abandon the stroke"), tr("Esc")) + row(tr("Maximise"), tr("Double-click")) +
                      heading(tr("3D view")) + row(tr("Turn"), tr("Drag  or  arrows")) +
                      row(tr("Zoom"), tr("Wheel  or  PgUp, PgDown")) + row(tr("Go to a point"), tr("Click"))};
    for (const QAction* menu : menus.actions()) parts << heading(menu->text()) + rowsOf(*menu->menu());

    std::array<QString, 2> columns;
    const qsizetype half = parts.join("").count("<tr>") / 2;
    for (const QString& part : parts)
        columns[columns[0].count("<tr>") + part.count("<tr>") / 2 < half ? 0 : 1] += part;
    showPage(window, tr("Shortcuts"), nullptr,
             QString("<table width='100%' "
                     "cellpadding=6><tr><td><table>%1</table></td><td><table>%2</table></td></tr></table>")
                 .arg(columns[0], columns[1]),
             {860, 640});
}

}  // namespace limn
