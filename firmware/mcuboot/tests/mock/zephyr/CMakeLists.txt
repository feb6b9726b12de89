# Loads the module as an image of sysbuild does, and prints what the module asks of Zephyr.
cmake_minimum_required(VERSION 3.20)
project(mock NONE)

# An image's settings are no variables of its own. Here they have the prefix SYSBUILD_.
function(zephyr_get name)
  if(DEFINED SYSBUILD_${name})
    set(${name} ${SYSBUILD_${name}} PARENT_SCOPE)
  endif()
endfunction()

foreach(part named sources include_directories link_libraries compile_definitions)
  function(zephyr_library_${part})
    foreach(argument ${ARGN})
      message(STATUS "asked for ${argument}")
    endforeach()
  endfunction()
endforeach()

add_subdirectory(../../../zephyr module)
