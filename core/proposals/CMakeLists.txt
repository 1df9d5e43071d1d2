limn_library(proposals
    SOURCES learning_controller.cpp learning_record.cpp learning_rounds.cpp list_training_set.cpp model_images.cpp
            own_model.cpp proposal_copy.cpp proposer.cpp public_names.cpp region_learning.cpp sample_list.cpp
            stack_cases.cpp stack_export.cpp survey.cpp
    PUBLIC limn_cases limn_child_process limn_learn
    PRIVATE limn_host_memory limn_json limn_private_folder limn_sample)
