find_package(ITK 5.4 REQUIRED COMPONENTS ITKGDCM)

limn_library(test_files SOURCES dicom_files.cpp files.cpp tiff_files.cpp PUBLIC limn_io PRIVATE TIFF::TIFF)

limn_test(io
    SOURCES dicom_test.cpp export_test.cpp labels_test.cpp overlap_test.cpp several_images_test.cpp volumes_test.cpp
    LIBRARIES gdcmMSFF limn_test_files nlohmann_json::nlohmann_json)
target_include_directories(test_io SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})

add_subdirectory(fuzz)
