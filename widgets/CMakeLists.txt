find_package(Qt6 REQUIRED GLOBAL COMPONENTS Widgets Svg OpenGLWidgets Test)

add_subdirectory(common)
add_subdirectory(finishing)
add_subdirectory(worklist)
