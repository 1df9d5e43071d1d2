#include "tests/io/tiff_files.h"

#include <tiffio.h>

#include <array>

#include "core/volume/index.h"

namespace limn::test {

void TiffPages::write(const std::filesystem::path& file) const {
    constexpr int kWidth = 20, kHeight = 18, kTile = 16;
    std::filesystem::create_directories(file.parent_path());
    TIFF* tiff = TIFFOpen(file.c_str(), "w");
    for (int page = first; page < first + count; ++page) {
        TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, kWidth);
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, kHeight);
        TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 16);
        TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
        TIFFSetField(tiff, TIFFTAG_COMPRESSION,
                     packing == Packing::Lzw ? COMPRESSION_LZW : COMPRESSION_ADOBE_DEFLATE);
        if (packing == Packing::PredictedDeflate) TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
        TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 2.0);
        TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 2.0);
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description.c_str());
        if (tiled) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, kTile);
        TIFFSetField(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, kTile);

        const Size3 piece = tiled ? Size3{kTile, kTile, 1} : Size3{kWidth, 1, 1};
        std::array<std::uint16_t, std::size_t{kTile} * kTile> pixels{};
        for (std::int64_t top = 0; top < kHeight; top += piece.y) {
            for (std::int64_t left = 0; left < kWidth; left += piece.x) {
                forEachVoxel(Box::of(piece), [&](const Index3& at) {
                    pixels[piece.offsetOf(at)] =
                        std::int64_t{1000} * page + (top + at.y) * kWidth + left + at.x;
                });
                if (tiled) TIFFWriteTile(tiff, pixels.data(), left, top, 0, 0);
                if (!tiled) TIFFWriteScanline(tiff, pixels.data(), top);
            }
        }
        TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
}

}  // namespace limn::test
