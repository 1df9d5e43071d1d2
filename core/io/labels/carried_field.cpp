#include "core/io/labels/carried_field.h"

namespace limn {
namespace {

constexpr auto kCarriedField = "Limn_Carried";

std::string commentStart() {
    return std::string(kCarriedField) + '=';
}

/// Empty if there is nothing to tell.
std::string marksOf(const LabelsInTime& frames) {
    if (frames.size() == 1 || std::ranges::none_of(frames, &FrameLabels::carried)) return {};
    std::string marks;
    for (const FrameLabels& frame : frames) marks += frame.carried ? '1' : '0';
    return marks;
}

void takeMarks(std::string_view marks, LabelsInTime& frames) {
    if (marks.size() != frames.size()) return;
    for (std::size_t point = 0; point < frames.size(); ++point) frames[point].carried = marks[point] == '1';
}

}  // namespace

void noteCarried(const LabelsInTime& frames, HeaderFields& fields) {
    if (const std::string marks = marksOf(frames); !marks.empty()) fields[kCarriedField] = marks;
}

void markCarried(const HeaderFields& fields, LabelsInTime& frames) {
    if (const auto field = fields.find(kCarriedField); field != fields.end())
        takeMarks(field->second, frames);
}

std::string carriedComment(const LabelsInTime& frames) {
    const std::string marks = marksOf(frames);
    return marks.empty() ? "" : commentStart() + marks;
}

void markCarried(std::string_view comment, LabelsInTime& frames) {
    if (comment.starts_with(commentStart())) takeMarks(comment.substr(commentStart().size()), frames);
}

}  // namespace limn
