cmake_minimum_required(VERSION 3.24)
project(statistics LANGUAGES CXX)

find_package(OpenMP REQUIRED)
find_package(DeviceRTL 0.1 REQUIRED)

# The library holds a kernel, and a device function that the program's own kernel calls.
add_library(statistics STATIC statistics.cpp)
target_link_libraries(statistics PUBLIC DeviceRTL::DeviceRTL OpenMP::OpenMP_CXX)

add_executable(variance main.cpp)
target_link_libraries(variance PRIVATE statistics)
