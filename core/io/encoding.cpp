#include "core/io/encoding.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>

namespace limn {

std::string toUtf8(std::string_view bytes, const char* encoding) {
    std::string text;
    return icu::UnicodeString(bytes.data(), static_cast<std::int32_t>(bytes.size()), encoding)
        .toUTF8String(text);
}

// ICU's own detector, ucsdet, misreads one short label table in eight: it takes "Größe" for UTF-16.
std::string toUtf8(std::string_view bytes) {
    UErrorCode status = U_ZERO_ERROR;
    const auto length = static_cast<std::int32_t>(bytes.size());
    const char* const start = std::to_address(bytes.begin());
    std::int32_t mark = 0;
    if (const char* marked = ucnv_detectUnicodeSignature(start, length, &mark, &status))
        return toUtf8(bytes.substr(mark), marked);
    u_strFromUTF8(nullptr, 0, nullptr, start, length, &status);
    return status == U_INVALID_CHAR_FOUND ? toUtf8(bytes, "windows-1252") : std::string(bytes);
}

}  // namespace limn
