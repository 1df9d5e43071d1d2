#pragma once

#include <QString>
#include <functional>
#include <vector>

namespace limn {

/// Something to tell the user without interrupting them.
struct Notice {
    enum class Kind : std::uint8_t {
        Hint,  ///< Stays until the next edit.
        Info,  ///< Goes by itself, unless it has choices.
        Warning,
        Error,
    };
    struct Choice {
        QString text;
        std::function<void()> choose;
    };

    Kind kind = Kind::Info;
    QString text;
    /// A notice replaces an earlier one with the same topic, or else with the same text.
    QString topic;
    /// Buttons, each of which also closes the notice.
    std::vector<Choice> choices;
    /// Whether it still applies once another study has opened. Plain information always does, and such an
    /// error stays until it is withdrawn.
    bool outlastsStudy = false;
    /// Whether the first choice stands out as the one to take.
    bool recommends = true;
};

}  // namespace limn
