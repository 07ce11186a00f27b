# Configure with FC="devicertl cc -- flang-22" and -DGPUS=gfx90a,sm_90.
cmake_minimum_required(VERSION 3.24)
project(heat LANGUAGES Fortran)

set(GPUS native CACHE STRING "The architectures to build for, with commas between them")
add_compile_options(--offload-arch=${GPUS})
add_link_options(--offload-arch=${GPUS})

add_library(physics STATIC material.f90 rod.f90)
add_executable(heat heat.f90)
target_link_libraries(heat PRIVATE physics)
