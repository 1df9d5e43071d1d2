# Compiler settings that every target shares, and the function that declares a library.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# With -DCMAKE_UNITY_BUILD=ON, as in CI, so many files of a target share one parse of their headers.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(LIMN_CCACHE ccache)
if(LIMN_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER "${LIMN_CCACHE}")
    set(CMAKE_CUDA_COMPILER_LAUNCHER "${LIMN_CCACHE}")
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>")
# A product and a sum are fused only where the code says so: the CPU and the GPU then round alike.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>")
if(CMAKE_UNITY_BUILD)
    # GCC takes each included source for a header, where a field of a file-local type would be a fault.
    add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>")
endif()
add_compile_definitions(QT_NO_KEYWORDS)
if(LIMN_WERROR)
    set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
endif()
if(LIMN_SANITIZE)
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${LIMN_SANITIZE};-fno-sanitize-recover=all;-g1>")
    add_link_options("-fsanitize=${LIMN_SANITIZE}")
endif()
if(LIMN_CHECKED OR LIMN_SANITIZE OR CMAKE_BUILD_TYPE STREQUAL "Debug")
    add_compile_definitions(LIMN_CHECKED)
endif()

# limn_library(<name> SOURCES ... [PUBLIC ...] [PRIVATE ...]) declares the static library limn_<name>.
function(limn_library name)
    cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
    add_library(limn_${name} STATIC ${ARG_SOURCES})
    target_include_directories(limn_${name} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
    target_compile_features(limn_${name} PUBLIC cxx_std_20)
    target_link_libraries(limn_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()
