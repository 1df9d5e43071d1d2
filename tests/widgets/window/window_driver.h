#pragma once

#include <QTemporaryDir>
#include <QTest>

#include "widgets/views/view_grid.h"
#include "widgets/window/main_window.h"

namespace limn::test {

/// The real window, worked as a user would: by mouse, keys, menus and dialogs.
/// Calls throw std::runtime_error if what they wait for does not happen.
class WindowDriver {
public:
    /// Two drivers that are given one `home` are two runs of the program by one user.
    explicit WindowDriver(const QSize& size = {1000, 700}, std::shared_ptr<GpuDriver> gpu = nullptr,
                          const std::filesystem::path& home = {});

    Workbench& bench() { return bench_; }
    Scene& scene() { return bench_.scene(); }
    Document& document() { return bench_.document(); }
    MainWindow& window() { return window_; }
    SliceView& view(Orientation orientation) { return find<ViewGrid>().slice(orientation); }
    /// In a folder that goes with the driver.
    std::filesystem::path file(const QString& name) const;
    /// All that the user has been told so far, a line each.
    QString told() const { return told_.join('\n'); }

    /// By object name, accessible name or text.
    template <typename T>
    T& find(const QString& name = {}) {
        return static_cast<T&>(find(T::staticMetaObject, name));
    }

    void waitFor(const QString& what, const std::function<bool()>& happened);
    /// Waits for files, refinement and the journal.
    void settle();

    /// Waits until the slice views show what they should.
    void awaitDrawing();
    void open(const OpenRequest& request);
    void trigger(const QString& command);
    void press(const QString& keys);
    /// Replaces what a field holds, and presses Enter.
    void type(QWidget& field, const QString& text);
    void click(const QString& buttonText);
    /// In the drop-down list of that name.
    void choose(const QString& box, const QString& item);
    /// Triggers the command, and gives the file to its dialog.
    void withFile(const QString& command, const std::filesystem::path& path);
    void answerFileDialog(const std::filesystem::path& path);

    void mouse(Orientation orientation, QEvent::Type type, const QPointF& pixel,
               Qt::MouseButton button = Qt::LeftButton, Qt::KeyboardModifiers modifiers = {});
    void dragPixels(Orientation orientation, const QList<QPointF>& path,
                    Qt::MouseButton button = Qt::LeftButton, Qt::KeyboardModifiers modifiers = {});
    /// Goes to the slice of the first point, and drags through them all.
    void drag(Orientation orientation, const std::vector<WorldPoint>& path);
    void wheel(Orientation orientation, int notches);
    QPointF pixelOf(Orientation orientation, const WorldPoint& at) {
        return view(orientation).viewport()->toPixel(at);
    }

private:
    QObject& find(const QMetaObject& type, const QString& name);

    QTemporaryDir folder_;
    QStringList told_;
    Preferences preferences_;
    Workbench bench_;
    MainWindow window_;
};

}  // namespace limn::test
