# find_package(DeviceRTL) defines the imported target DeviceRTL::DeviceRTL. Whatever links to it is
# compiled for OpenMP offloading and linked against the runtime in the folder above this one.
#
#   DeviceRTL_ARCHITECTURES   the GPUs to build for, such as "gfx90a;sm_90" (default: native)
#   DeviceRTL_SIMULATOR       ON keeps the device IR in programs, for `devicertl run`
#
# The flags belong to the target. In CMAKE_<LANG>_FLAGS they would make FindOpenMP take the device
# runtime for the host's.

if(CMAKE_VERSION VERSION_LESS 3.24)
  set(DeviceRTL_FOUND FALSE)
  set(DeviceRTL_NOT_FOUND_MESSAGE "DeviceRTL needs CMake 3.24 or later.")
  return()
endif()
if(TARGET DeviceRTL::DeviceRTL)
  return()
endif()
cmake_policy(VERSION 3.24)

# A normal variable of the project wins over this.
set(DeviceRTL_ARCHITECTURES native CACHE STRING "The GPUs to build for, such as gfx90a;sm_90")
option(DeviceRTL_SIMULATOR "Keep the device IR in programs, for devicertl run" OFF)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH DeviceRTL_RUNTIME_DIR)

function(_devicertl_add_target)
  # A function starts with the variables of its caller.
  foreach(name lto embed foreign compile_options link_options)
    set(${name} "")
  endforeach()
  string(TOLOWER "${DeviceRTL_ARCHITECTURES}" flags)
  list(TRANSFORM flags PREPEND "--offload-arch=")
  if(DeviceRTL_SIMULATOR)
    set(lto -foffload-lto)
    set(embed "SHELL:-Xoffload-linker -mllvm=-lto-embed-bitcode=optimized")
  endif()

  foreach(language C CXX Fortran)
    if(NOT CMAKE_${language}_COMPILER_LOADED)
      continue()
    endif()
    set(compiler "${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}")
    if(compiler MATCHES "^Clang 22\\.")
      set(own "--config=${DeviceRTL_RUNTIME_DIR}/clang.cfg" ${lto})
    elseif(compiler MATCHES "^LLVMFlang 22\\.")
      set(own "--config=${DeviceRTL_RUNTIME_DIR}/flang.cfg")
    else()
      list(APPEND foreign "the ${language} compiler is ${compiler}")
      continue()
    endif()
    foreach(flag -fopenmp ${own} ${flags})
      # A ">" in the path would end the generator expression.
      string(REPLACE ">" "$<ANGLE-R>" flag "${flag}")
      list(APPEND compile_options "$<$<COMPILE_LANGUAGE:${language}>:${flag}>")
      list(APPEND link_options "$<$<LINK_LANGUAGE:${language}>:${flag}>")
    endforeach()
    list(APPEND link_options "$<$<LINK_LANGUAGE:${language}>:${embed}>")
  endforeach()

  list(JOIN foreign ", and " foreign)
  if(NOT compile_options)
    set(DeviceRTL_FOUND FALSE PARENT_SCOPE)
    string(CONCAT reason "DeviceRTL follows the ABI of clang and flang 22, but ${foreign}. "
      "Configure a new build folder with -DCMAKE_C_COMPILER=clang-22, "
      "-DCMAKE_CXX_COMPILER=clang++-22 or -DCMAKE_Fortran_COMPILER=flang-22.")
    set(DeviceRTL_NOT_FOUND_MESSAGE "${reason}" PARENT_SCOPE)
    return()
  endif()

  add_library(DeviceRTL::DeviceRTL INTERFACE IMPORTED)
  set_target_properties(DeviceRTL::DeviceRTL PROPERTIES
    INTERFACE_COMPILE_OPTIONS "${compile_options}"
    INTERFACE_LINK_OPTIONS "${link_options}")
  if(NOT DeviceRTL_FIND_QUIETLY)
    message(STATUS "Found DeviceRTL: ${DeviceRTL_RUNTIME_DIR} (for ${DeviceRTL_ARCHITECTURES})")
    if(foreign)
      message(STATUS "DeviceRTL offloads only what clang or flang 22 compiles, and ${foreign}")
    endif()
  endif()
endfunction()

if(NOT DeviceRTL_ARCHITECTURES)
  set(DeviceRTL_FOUND FALSE)
  set(DeviceRTL_NOT_FOUND_MESSAGE "DeviceRTL_ARCHITECTURES is empty: name a GPU, such as gfx90a.")
elseif(DeviceRTL_RUNTIME_DIR MATCHES "[$;]")
  set(DeviceRTL_FOUND FALSE)
  set(DeviceRTL_NOT_FOUND_MESSAGE
    "CMake garbles a dollar sign or a semicolon in a link option: move ${DeviceRTL_RUNTIME_DIR}.")
else()
  _devicertl_add_target()
endif()
