cmake_minimum_required(VERSION 3.16)
project(prisec-device VERSION 0.1.0 LANGUAGES C)

option(PRISEC_TESTS "Build the tests that run on this machine" OFF)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(src/crypto/sources.cmake)

file(GLOB client_sources CONFIGURE_DEPENDS src/client/*.c src/helpers/*.c src/wire/*.c)
add_library(prisec-ciphers OBJECT ${PRISEC_CRYPTO_SOURCES})

# Forward secrecy is a library of its own, so that firmware without it pays nothing.
set(libraries prisec-device prisec-device-forward-secret)
foreach(library ${libraries})
  string(REPLACE prisec- "" name ${library})
  add_library(${library} STATIC ${client_sources} $<TARGET_OBJECTS:prisec-ciphers>)
  add_library(prisec::${name} ALIAS ${library})
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(${library} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/src>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/prisec-device>)
endforeach()
target_compile_definitions(prisec-device-forward-secret PUBLIC PRISEC_FORWARD_SECRECY=1)

foreach(target prisec-ciphers ${libraries})
  set_target_properties(${target} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
  # With --gc-sections, the linker then leaves out every cipher that the application does not name.
  if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections)
  endif()
endforeach()

# The two in folders are private, but the public ones include them.
foreach(header prisec.h prisec_ciphers.h prisec_commands.h prisec_download.h prisec_slip.h
    client/state.h crypto/mode.h)
  get_filename_component(folder ${header} DIRECTORY)
  install(FILES src/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/prisec-device/${folder})
endforeach()
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/prisec-device)
install(TARGETS ${libraries} EXPORT prisec-device)
install(EXPORT prisec-device NAMESPACE prisec:: FILE prisec-device-config.cmake
  DESTINATION ${package_folder})
write_basic_package_version_file(prisec-device-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/prisec-device-config-version.cmake
  DESTINATION ${package_folder})
install(PROGRAMS extras/prisec_serial.py DESTINATION ${CMAKE_INSTALL_BINDIR} RENAME prisec-serial)

if(PRISEC_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
