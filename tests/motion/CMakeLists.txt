if(NOT LIMN_COMPUTE_ONLY)
    limn_test(motion SOURCES carry_test.cpp registration_test.cpp LIBRARIES limn_cases limn_sample)
endif()
