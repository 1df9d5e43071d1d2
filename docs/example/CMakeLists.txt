cmake_minimum_required(VERSION 3.25)
project(RefineExample LANGUAGES CXX)

find_package(Limn 0.1 REQUIRED)
add_executable(refine refine.cpp)
target_link_libraries(refine PRIVATE Limn::refine)
