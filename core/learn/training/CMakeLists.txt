limn_library(architecture SOURCES architecture.cpp PUBLIC limn_learn)

# Apart from prediction, so that only the program that learns loads oneDNN. A compute-only build may lack it.
if(LIMN_COMPUTE_ONLY)
    find_package(dnnl QUIET GLOBAL)
else()
    find_package(dnnl REQUIRED GLOBAL)
endif()
if(dnnl_FOUND)
    find_package(OpenMP REQUIRED GLOBAL COMPONENTS CXX)
    limn_library(training
        SOURCES box_sampler.cpp convolution.cpp example.cpp learner.cpp loss.cpp normalisation.cpp optimiser.cpp
                planning.cpp symmetry.cpp trainable_network.cpp variation.cpp
        PUBLIC limn_architecture
        PRIVATE limn_host_memory DNNL::dnnl OpenMP::OpenMP_CXX)
endif()
