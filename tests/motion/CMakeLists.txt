if(NOT LIMN_COMPUTE_ONLY)
    limn_test(motion SOURCES carry_test.cpp registration_test.cpp LIBRARIES limn_cases limn_sample)
    target_compile_definitions(test_motion PRIVATE LIMN_SANITIZED=${sanitized})
endif()
