#pragma once

#include "core/io/import_labels.h"
#include "widgets/commands/actions.h"

namespace limn {

/// Reads labels, predictions, scribbles and label tables onto the open study, each as one undo step.
class ImportCommands {
public:
    ImportCommands(const Actions& actions, QMenu& menu);

    void openLabels(const std::filesystem::path& file) const;
    /// Labels or class scores.
    void openPrediction(const std::filesystem::path& file) const;
    /// The same, but they may be badly wrong.
    void openProposal(const std::filesystem::path& file) const;
    void openScribbles(const std::filesystem::path& file) const;
    void openLabelTable(const std::filesystem::path& file) const;

private:
    enum class Scope : bool { OpenFrame, EveryFrame };

    /// Asks first if they look like an image.
    void takeLabels(const ImportedLabels& read) const;
    /// First asks what becomes of any strokes, which would otherwise change the new labels.
    void replaceLabels(const std::function<void(Document&)>& replace, Scope scope = Scope::OpenFrame) const;

    Workbench& bench_;
    QWidget& window_;
};

}  // namespace limn
