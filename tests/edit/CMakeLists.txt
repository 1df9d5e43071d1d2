limn_test(edit
    SOURCES document_test.cpp layers_test.cpp live_refinement_test.cpp objects_test.cpp tools_test.cpp
    LIBRARIES limn_edit limn_network limn_sample)
