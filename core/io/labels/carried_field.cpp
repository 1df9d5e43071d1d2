#include "core/io/labels/carried_field.h"

namespace limn {
namespace {

constexpr auto kCarriedField = "Limn_Carried";
constexpr std::string_view kCommentStart = "Limn_Carried=";

}  // namespace

void noteCarried(const LabelsInTime& frames, HeaderFields& fields) {
    if (frames.size() == 1 || std::ranges::none_of(frames, &FrameLabels::carried)) return;
    for (const FrameLabels& frame : frames) fields[kCarriedField] += frame.carried ? '1' : '0';
}

void markCarried(const HeaderFields& fields, LabelsInTime& frames) {
    const auto field = fields.find(kCarriedField);
    if (field == fields.end() || field->second.size() != frames.size()) return;
    for (std::size_t point = 0; point < frames.size(); ++point)
        frames[point].carried = field->second[point] == '1';
}

std::string carriedComment(const LabelsInTime& frames) {
    HeaderFields fields;
    noteCarried(frames, fields);
    return fields.empty() ? "" : std::string(kCommentStart) + fields.begin()->second;
}

void markCarried(std::string_view comment, LabelsInTime& frames) {
    if (comment.starts_with(kCommentStart))
        markCarried(HeaderFields{{kCarriedField, std::string(comment.substr(kCommentStart.size()))}}, frames);
}

}  // namespace limn
