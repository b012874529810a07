cmake_minimum_required(VERSION 3.16)
project(prisec-posix-example LANGUAGES C)

find_package(prisec-device 0.1 REQUIRED)

foreach(program provision sensor door fetch)
  add_executable(${program} ${program}.c device.c file_storage.c)
  target_compile_definitions(${program} PRIVATE _XOPEN_SOURCE=700)
  target_link_libraries(${program} PRIVATE prisec::device)
endforeach()
