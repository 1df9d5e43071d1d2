add_subdirectory(base)
add_subdirectory(volume)
add_subdirectory(compute)
add_subdirectory(refine)

if(NOT LIMN_COMPUTE_ONLY)
endif()
