find_package(ITK 5.4 REQUIRED COMPONENTS ITKCommon ITKImageCompare)

limn_library(consensus SOURCES consensus.cpp staple.cpp PUBLIC limn_edit PRIVATE ITKCommon)
target_include_directories(limn_consensus SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
