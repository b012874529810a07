cmake_minimum_required(VERSION 3.16)
project(prisec-posix-example LANGUAGES C)

find_package(prisec-device 0.1 REQUIRED)

option(FORWARD_SECRECY "Make forward-secret grants, with libsodium" ON)
if(FORWARD_SECRECY)
  find_path(sodium_headers sodium.h)
  find_library(sodium sodium)
  if(NOT sodium_headers OR NOT sodium)
    message(FATAL_ERROR "Forward secrecy needs libsodium. On Debian: apt install libsodium-dev. "
      "To do without, pass -DFORWARD_SECRECY=OFF.")
  endif()
  include_directories(SYSTEM ${sodium_headers})
  set(libraries prisec::device-forward-secret ${sodium})
else()
  set(libraries prisec::device)
endif()

foreach(program provision sensor door fetch)
  add_executable(${program} ${program}.c device.c file_storage.c)
  target_compile_definitions(${program} PRIVATE _XOPEN_SOURCE=700)
  target_link_libraries(${program} PRIVATE ${libraries})
endforeach()
