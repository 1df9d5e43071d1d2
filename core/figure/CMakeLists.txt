find_package(Freetype REQUIRED)
find_package(PNG REQUIRED)
find_file(LIMN_FIGURE_FONT DejaVuSans.ttf PATHS "$ENV{CONDA_PREFIX}/fonts" /usr/share/fonts/truetype/dejavu REQUIRED)

limn_library(figure
    SOURCES bitmap.cpp lettering.cpp sheet.cpp slice_framing.cpp slice_tile.cpp
    PUBLIC limn_display
    PRIVATE Freetype::Freetype ICU::uc limn_edit limn_io PNG::PNG)
set_source_files_properties(lettering.cpp PROPERTIES
    COMPILE_DEFINITIONS "LIMN_FONT=\"${LIMN_FIGURE_FONT}\""
    OBJECT_DEPENDS "${LIMN_FIGURE_FONT}")
