limn_test(edit
    SOURCES contouring_test.cpp document_test.cpp layers_test.cpp live_refinement_test.cpp objects_test.cpp
            prompts_test.cpp proposal_test.cpp tools_test.cpp
    LIBRARIES limn_edit limn_network limn_sample)
# Each of its files has a kSize of its own.
set_target_properties(test_edit PROPERTIES UNITY_BUILD OFF)
