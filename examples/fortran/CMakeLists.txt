cmake_minimum_required(VERSION 3.24)
project(norm LANGUAGES Fortran)

find_package(DeviceRTL REQUIRED)

add_executable(norm norm.f90)
target_link_libraries(norm PRIVATE DeviceRTL::DeviceRTL)
