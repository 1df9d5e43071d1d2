# The package is laid out in <build>/python/limn, where the tests import it.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
if(NOT nanobind_DIR)
    execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                    OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()
find_package(nanobind 3 CONFIG REQUIRED)
set(package "${PROJECT_BINARY_DIR}/python/limn")

# Their loops over voxels are worth vectorising.
add_compile_options(-O3)
limn_library(arrays SOURCES arrays.cpp PUBLIC limn_volume)

# With nanobind's backend apart, one module serves every Python from 3.10 on.
nanobind_add_module(_engine BACKEND_MODULE nanobind_backend BACKEND_PYPI nanobind_backend NOMINSIZE NB_SUPPRESS_WARNINGS
                    blocks.cpp calls.cpp crops.cpp models.cpp refinement.cpp)
target_compile_definitions(_engine PRIVATE LIMN_VERSION="${PROJECT_VERSION}")
target_link_libraries(_engine PRIVATE limn_without_tbb limn_arrays limn_crops limn_engine limn_gpu limn_learn limn_process)
# Python has loaded the machine's libstdc++ already, which may be older than ours.
target_link_options(_engine PRIVATE -static-libstdc++ LINKER:--as-needed LINKER:--exclude-libs,ALL LINKER:-Bsymbolic)
set_target_properties(_engine PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}" INSTALL_RPATH "$ORIGIN/lib")

add_executable(limn-learner learner.cpp)
target_link_libraries(limn-learner PRIVATE limn_arrays limn_json limn_training)
set_target_properties(limn-learner PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${package}" INSTALL_RPATH "$ORIGIN/lib")

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/limn" limn/*.py limn/*.pyi limn/py.typed)
foreach(source IN LISTS sources)
    configure_file("limn/${source}" "${package}/${source}" COPYONLY)
endforeach()

if(SKBUILD)
    install(TARGETS _engine limn-learner DESTINATION limn)
    install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND [[${Python_EXECUTABLE}]]
        [[${PROJECT_SOURCE_DIR}/resources/packaging/wheel_libraries.py]]
        [[${LIMN_TOOLCHAIN}]] [[${nanobind_DIR}]] [[${CMAKE_STRIP}]]
        \"\${CMAKE_INSTALL_PREFIX}/limn\" [[$<TARGET_FILE:_engine>]] [[$<TARGET_FILE:limn-learner>]])")
endif()
