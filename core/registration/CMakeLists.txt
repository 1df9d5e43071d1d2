find_package(ITK 5.4 REQUIRED COMPONENTS ITKIOTransformHDF5 ITKIOTransformInsightLegacy ITKIOTransformMatlab ITKOptimizers
                                         ITKRegistrationCommon ITKSmoothing)

limn_library(registration
    SOURCES itk_fitting.cpp level.cpp registration.cpp transform_file.cpp
    PUBLIC limn_io
    PRIVATE ITKIOTransformHDF5 ITKIOTransformInsightLegacy ITKIOTransformMatlab ITKOptimizers ITKSmoothing)
target_include_directories(limn_registration SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
# ITK's templates take long to compile, so these two do that side by side.
set_source_files_properties(itk_fitting.cpp transform_file.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
