# What `cmake --install` puts where. The component Programs is the application, and Library is what
# find_package(Limn) finds.
include(CMakePackageConfigHelpers)

set(packaging "${PROJECT_SOURCE_DIR}/resources/packaging")
set_target_properties(limn limn-cli PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS limn limn-cli DESTINATION bin COMPONENT Programs)
install(FILES "${packaging}/limn.desktop" DESTINATION share/applications COMPONENT Programs)
install(FILES resources/icons/limn.svg DESTINATION share/icons/hicolor/scalable/apps COMPONENT Programs)
install(FILES LICENSE DESTINATION share/licenses/limn COMPONENT Programs)

# One shared library holds refinement and all that it needs, so that its users need neither CUDA nor TBB to build.
add_library(limn_shared SHARED)
target_link_libraries(limn_shared PRIVATE limn_refine limn_gpu)
limn_links_of(parts ROOTS limn_shared REACH ALL)
list(FILTER parts INCLUDE REGEX "^limn_")
foreach(part IN LISTS parts)
    get_target_property(type ${part} TYPE)
    if(type STREQUAL "STATIC_LIBRARY")
        target_sources(limn_shared PRIVATE "$<TARGET_OBJECTS:${part}>")
    endif()
endforeach()
target_compile_features(limn_shared PUBLIC cxx_std_20)
set_target_properties(limn_shared PROPERTIES
    OUTPUT_NAME limn
    EXPORT_NAME refine
    LINKER_LANGUAGE CXX
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    INSTALL_RPATH "$ORIGIN")
install(TARGETS limn_shared EXPORT Limn DESTINATION lib COMPONENT Library INCLUDES DESTINATION include/limn)

# The public headers, and all that they include.
set(waiting core/refine/refiner.h gpu/cuda_driver.h)
set(installed "")
while(waiting)
    list(POP_FRONT waiting header)
    if(NOT header IN_LIST installed)
        list(APPEND installed ${header})
        cmake_path(GET header PARENT_PATH folder)
        install(FILES ${header} DESTINATION include/limn/${folder} COMPONENT Library)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
        file(STRINGS ${header} included REGEX "^#include \"")
        list(TRANSFORM included REPLACE "^#include \"([^\"]+)\".*" "\\1")
        list(APPEND waiting ${included})
    endif()
endwhile()

install(EXPORT Limn FILE LimnConfig.cmake NAMESPACE Limn:: DESTINATION lib/cmake/Limn COMPONENT Library)
write_basic_package_version_file(LimnConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/LimnConfigVersion.cmake" DESTINATION lib/cmake/Limn COMPONENT Library)
