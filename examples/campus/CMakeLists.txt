cmake_minimum_required(VERSION 3.16)
project(campus LANGUAGES C)

add_subdirectory(../../prisec-device prisec-device EXCLUDE_FROM_ALL)

set(posix ${PROJECT_SOURCE_DIR}/../../prisec-device/examples/posix)
add_library(board STATIC ${posix}/device.c ${posix}/file_storage.c)
target_compile_definitions(board PUBLIC _XOPEN_SOURCE=700)
target_include_directories(board PUBLIC ${posix})
target_link_libraries(board PUBLIC prisec::device-forward-secret sodium)

foreach(source thermometer.c ${posix}/door.c ${posix}/fetch.c ${posix}/provision.c)
  get_filename_component(program ${source} NAME_WE)
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE board)
endforeach()
