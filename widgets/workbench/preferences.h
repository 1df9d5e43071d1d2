#pragma once

#include <QStringList>
#include <filesystem>

#include "core/base/error.h"
#include "core/compute/compute.h"

namespace limn {

/// The device and budgets as the user writes them, on the command line or in the settings.
struct ComputeChoice {
    /// "auto", "cpu" or "cuda".
    QString device = "auto";
    /// Negative for the freest card.
    int gpu = -1;
    QString vramBudget = "50%";
    QString ramBudget = "25%";

    /// Throws InputError.
    ComputeSettings settings() const;
};

/// What the window remembers between runs, in an INI file.
struct Preferences {
    static constexpr int kVersion = 1;
    static constexpr double kWidestOutline = 5;

    /// What is missing or unusable in the file gets its default, entry by entry.
    static Preferences read(const std::filesystem::path& file);
    /// Keeps entries that it does not know. Returns false if the file cannot be written.
    bool write(const std::filesystem::path& file) const;

    /// Puts a study or folder first among the recent ones.
    void remember(const QString& path);

    ComputeChoice compute;
    /// The command that proposes labels in place of a learned model; empty for none.
    QString ownModel;
    QStringList recent;
    QByteArray windowGeometry, dockLayout;
    double fillOpacity = 0.25, outlineWidth = 2;
    /// About the file that was read. They are not stored.
    Warnings warnings;
};

}  // namespace limn
