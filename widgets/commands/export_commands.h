#pragma once

#include "widgets/commands/actions.h"

namespace limn {

/// Writes what is on screen, the scribbles, or a whole data set. A coarse result, or overlaps that a format
/// cannot hold, are written only after asking.
class ExportCommands {
public:
    ExportCommands(const Actions& actions, QMenu& menu);

    QAction* labelsAction() const { return labels_; }
    /// Asks for a file. `then` is called once it has been written. Without `only`, it has all labels.
    void exportLabels(const std::function<void()>& then = {},
                      const std::optional<std::set<Label>>& only = {}) const;

private:
    void confirmCoarse(const SettledWork& settled, const std::function<void()>& then) const;
    void confirmFlattening(const std::filesystem::path& file, const SettledWork& settled,
                           const std::function<void()>& then) const;
    void exportScribbles() const;
    void exportImage() const;
    std::filesystem::path suggestion(const std::string& suffix) const;
    void report(const std::filesystem::path& file, const Warnings& warnings) const;

    const Actions& actions_;
    Workbench& bench_;
    QAction* labels_;
};

}  // namespace limn
