# Tests of the window use Qt Test. The others use doctest, so that they also build with no Qt.
find_package(doctest REQUIRED)
add_library(limn_test_main OBJECT support/main.cpp)
target_link_libraries(limn_test_main PUBLIC doctest::doctest)
target_compile_definitions(limn_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# Under a sanitizer, tests are optimised less, and some skip their slowest cases.
string(COMPARE NOTEQUAL "${LIMN_SANITIZE}" "" sanitized)

# limn_test(<name> SOURCES ... LIBRARIES ...) declares the doctest program test_<name>.
function(limn_test name)
    cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(test_${name} ${ARG_SOURCES})
    target_compile_options(test_${name} PRIVATE $<IF:${sanitized},-Og,-O1>)
    target_link_libraries(test_${name} PRIVATE limn_test_main ${ARG_LIBRARIES})
    add_test(NAME ${name} COMMAND test_${name})
endfunction()

# Under AddressSanitizer, the tests' real card is gpu/ on the host. ThreadSanitizer cannot follow that runtime.
set(LIMN_TEST_GPU limn_gpu)
if(NOT LIMN_SANITIZE STREQUAL "thread")
    add_subdirectory(cuda_on_host)
endif()
if(LIMN_SANITIZE MATCHES address)
    set(LIMN_TEST_GPU limn_gpu_on_host)
endif()

add_subdirectory(base)
add_subdirectory(volume)
add_subdirectory(refine)
add_subdirectory(learn)
add_subdirectory(edit)
add_subdirectory(motion)
add_subdirectory(measure)
add_subdirectory(session)
add_subdirectory(crops)
add_subdirectory(stacks)
add_subdirectory(serve)
add_subdirectory(benchmarks)

if(NOT LIMN_COMPUTE_ONLY)
    add_subdirectory(io)
    add_subdirectory(cli)
    add_subdirectory(display)
    add_subdirectory(install)
    add_subdirectory(widgets)
endif()
