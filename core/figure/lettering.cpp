#include "core/figure/lettering.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include <unicode/unistr.h>

#include <algorithm>

asm(".pushsection .rodata\n"
    "limnFont: .incbin \"" LIMN_FONT
    "\"\n"
    "limnFontEnd:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const unsigned char limnFont[], limnFontEnd[];

namespace limn {
namespace {

std::vector<UChar32> lettersOf(std::string_view text) {
    const icu::UnicodeString decoded = icu::UnicodeString::fromUTF8(text);
    std::vector<UChar32> letters;
    for (int i = 0; i < decoded.length(); i = decoded.moveIndex32(i, 1))
        letters.push_back(std::max<UChar32>(' ', decoded.char32At(i)));
    return letters;
}

}  // namespace

struct Lettering::Font {
    ~Font() { FT_Done_FreeType(library); }

    FT_GlyphSlot glyphOf(UChar32 letter, FT_Int32 flags) const {
        if (FT_Load_Char(face, letter, flags | FT_LOAD_TARGET_LIGHT) != 0) throw std::bad_alloc();
        return face->glyph;
    }
    int advanceOf(UChar32 letter) const {
        return static_cast<int>(glyphOf(letter, FT_LOAD_DEFAULT)->advance.x >> 6);
    }

    FT_Library library = nullptr;
    FT_Face face = nullptr;
};

Lettering::Lettering(int height) : height_(height), font_(std::make_unique<Font>()) {
    // The font is ours, so only memory can fail.
    if (FT_Init_FreeType(&font_->library) != 0 ||
        FT_New_Memory_Face(font_->library, limnFont, std::distance(limnFont, limnFontEnd), 0, &font_->face) !=
            0 ||
        FT_Set_Pixel_Sizes(font_->face, 0, height * 5 / 6) != 0)
        throw std::bad_alloc();
}

Lettering::~Lettering() = default;

int Lettering::widthOf(std::string_view text) const {
    int width = 0;
    for (const UChar32 letter : lettersOf(text)) width += font_->advanceOf(letter);
    return width;
}

bool Lettering::canShow(std::string_view text) const {
    return std::ranges::all_of(lettersOf(text),
                               [&](UChar32 letter) { return FT_Get_Char_Index(font_->face, letter) != 0; });
}

std::string Lettering::shortened(std::string_view text, int width) const {
    if (widthOf(text) <= width) return std::string(text);
    const std::vector<UChar32> letters = lettersOf(text);
    icu::UnicodeString start, end;
    width -= widthOf("…");
    for (std::size_t kept = 0; 2 * kept + 1 < letters.size(); ++kept) {
        const UChar32 early = letters[kept], late = letters[letters.size() - 1 - kept];
        width -= font_->advanceOf(early) + font_->advanceOf(late);
        if (width < 0) break;
        start.append(early);
        end.insert(0, late);
    }
    std::string fitting;
    return start.append(u'…').append(end).toUTF8String(fitting);
}

void Lettering::draw(Bitmap& bitmap, int left, int top, std::string_view text) const {
    const auto stamp = [&](int x, int y, Rgba colour) {
        for (const UChar32 letter : lettersOf(text)) {
            const FT_GlyphSlot glyph = font_->glyphOf(letter, FT_LOAD_RENDER);
            for (int row = 0; row < static_cast<int>(glyph->bitmap.rows); ++row) {
                for (int column = 0; column < static_cast<int>(glyph->bitmap.width); ++column) {
                    colour.alpha = glyph->bitmap.buffer[row * glyph->bitmap.pitch + column];
                    bitmap.blend(x + glyph->bitmap_left + column, y - glyph->bitmap_top + row, colour);
                }
            }
            x += static_cast<int>(glyph->advance.x >> 6);
        }
    };
    const int baseline = top + height_ * 4 / 5, rim = std::max(1, height_ / 20);
    for (const int down : {-rim, 0, rim}) {
        for (const int across : {-rim, 0, rim}) stamp(left + across, baseline + down, kFigureGround);
    }
    stamp(left, baseline, kFigureText);
}

}  // namespace limn
