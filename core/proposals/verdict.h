#pragma once

#include <optional>
#include <string>

namespace limn {

/// What a model makes of one case of a work list.
struct Verdict {
    /// Nothing unless it is a line().
    static std::optional<Verdict> parse(std::string_view line);
    /// JSON, on one line.
    std::string line() const;

    std::string name;
    /// See doubtOf().
    std::optional<double> doubt;
    /// For a done case: the mean over its labels, and the label that agrees least.
    std::optional<double> dice, worstDice;
    std::string worstLabel;
    /// Why there is no proposal.
    std::string error;
};

}  // namespace limn
