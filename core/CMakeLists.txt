add_subdirectory(platform)
add_subdirectory(base)
add_subdirectory(volume)
add_subdirectory(compute)
add_subdirectory(refine)

if(NOT LIMN_COMPUTE_ONLY)
    add_subdirectory(io)
endif()
