# Adds the hook and the security counters to a build of MCUboot. docs/mcuboot.md gives the command.

# Sysbuild loads a module into the application's build too.
if(NOT CONFIG_MCUBOOT)
  return()
endif()

set(paths PETREL_LIBRARY PETREL_KEY_DIR)
set(macros PETREL_MCUBOOT_VERIFIER PETREL_MCUBOOT_HYBRID PETREL_MCUBOOT_SIGNATURE_BYTES
  PETREL_MCUBOOT_COUNTER_AREA PETREL_MCUBOOT_ALLOW_ROLLBACK PETREL_MCUBOOT_ALLOW_UNCHECKED_PRIMARY)
# Under sysbuild, a setting from the command line is no variable until it is asked for.
foreach(setting ${paths} ${macros} PETREL_MCUBOOT_OWN_COUNTER)
  zephyr_get(${setting})
endforeach()

foreach(setting ${paths})
  if(NOT IS_ABSOLUTE "${${setting}}")
    message(FATAL_ERROR "Petrel's hook needs -D${setting}=, with an absolute path")
  endif()
endforeach()

zephyr_library_named(petrel_hook)
zephyr_library_sources(../petrel_hook.c)
if(CONFIG_MCUBOOT_HW_DOWNGRADE_PREVENTION AND NOT PETREL_MCUBOOT_OWN_COUNTER)
  zephyr_library_sources(../petrel_counter.c)
endif()
zephyr_library_include_directories(../../../bindings/c/include ${PETREL_KEY_DIR})
zephyr_library_link_libraries(MCUBOOT_BOOTUTIL ${PETREL_LIBRARY})

foreach(setting ${macros})
  if(DEFINED ${setting})
    zephyr_library_compile_definitions(${setting}=${${setting}})
  endif()
endforeach()
