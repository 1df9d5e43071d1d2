# limn_window_test(<name> SOURCES ... LIBRARIES ...) declares the Qt Test program test_<name>.
function(limn_window_test name)
    cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(test_${name} ${ARG_SOURCES})
    set_target_properties(test_${name} PROPERTIES AUTOMOC ON)
    target_compile_options(test_${name} PRIVATE -O1)
    target_link_libraries(test_${name} PRIVATE Qt6::Test ${ARG_LIBRARIES})
    add_test(NAME ${name} COMMAND "${PROJECT_SOURCE_DIR}/tests/widgets/with_display.sh" $<TARGET_FILE:test_${name}>)
endfunction()
limn_window_test(panels SOURCES panels_test.cpp LIBRARIES limn_widgets_finishing limn_widgets_worklist)

limn_window_test(crops_panel SOURCES crops_panel_test.cpp LIBRARIES limn_widgets_common limn_widgets_crops)
add_subdirectory(window)
