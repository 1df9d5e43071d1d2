find_package(hwy REQUIRED GLOBAL)

limn_library(compute
    SOURCES blur.cpp compute.cpp cpu_convolve.cpp cpu_crf.cpp cpu_device.cpp cpu_loops.cpp device.cpp gpu_lease.cpp
            instruction_sets.cpp self_test.cpp worker.cpp workspace.cpp
    PUBLIC limn_base limn_kernels
    PRIVATE limn_host_memory hwy::hwy)
# Highway includes each of these once for each instruction set.
set_source_files_properties(cpu_convolve.cpp cpu_crf.cpp cpu_loops.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(LIMN_SANITIZE MATCHES address)
    # These checks would keep every vector out of its register, and take minutes to compile. Reads and writes are
    # still checked, by AddressSanitizer and against their spans' bounds. GCC's check for use after return
    # moves locals to a stack that is not aligned for AVX-512, where they crash.
    set(lighter_checks -fno-sanitize-address-use-after-scope -fno-sanitize=null,object-size,alignment,pointer-overflow
        $<$<CXX_COMPILER_ID:GNU>:--param=asan-use-after-return=0>)
    set_source_files_properties(cpu_convolve.cpp cpu_crf.cpp cpu_loops.cpp PROPERTIES COMPILE_OPTIONS "${lighter_checks}")
endif()
target_compile_options(limn_compute PRIVATE -O3 -fno-math-errno -fno-trapping-math)
# SSE2, AVX2, and AVX-512 with and without VNNI are enough: the other targets add compile time and no speed.
target_compile_definitions(limn_compute PRIVATE
    "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2)")
