# The client's tests on this machine, under AddressSanitizer and UndefinedBehaviorSanitizer. With
# Clang there are the fuzzers too.
set(checks -g -O1 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror
  -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(prisec-device PUBLIC ${checks})
target_link_options(prisec-device PUBLIC ${checks})

add_library(rig STATIC client/check.c client/eeprom.c client/peer.c client/rig.c)
target_include_directories(rig PUBLIC client)
target_link_libraries(rig PUBLIC prisec-device)

file(GLOB client_tests CONFIGURE_DEPENDS client/*_test.c)
add_executable(client-tests client/main.c ${client_tests})
target_compile_definitions(client-tests PRIVATE
  PROTOCOL_PAGE="${PROJECT_SOURCE_DIR}/../docs/protocol.md")
target_compile_options(client-tests PRIVATE -O0)
target_link_libraries(client-tests PRIVATE rig)
add_test(NAME client COMMAND client-tests)

# The test firmware as processes, with every cipher, for the end-to-end tests.
set(ciphers chacha20_poly1305 ascon_aead128 acorn_128 aes_ccm_16_64_128 aes_ccm_16_64_256)
foreach(bits 128 192 256)
  list(APPEND ciphers aes_${bits}_gcm speck128_${bits}_gcm lea_${bits}_gcm)
endforeach()
list(TRANSFORM ciphers PREPEND "&prisec_")
list(JOIN ciphers "," ciphers)
add_executable(provisioner firmware/provisioner.c)
add_executable(remote firmware/remote.c)
add_executable(helped firmware/helped.c)
add_executable(steady firmware/remote.c)
target_compile_definitions(steady PRIVATE FIRMWARE_CLOCK=PRISEC_CLOCK_STEADY)
foreach(firmware provisioner remote helped steady)
  target_sources(${firmware} PRIVATE firmware/host.c)
  target_compile_definitions(${firmware} PRIVATE FIRMWARE_CIPHERS=${ciphers} FIRMWARE_BUFFER_SIZE=256)
  target_link_libraries(${firmware} PRIVATE prisec-device)
endforeach()

if(CMAKE_C_COMPILER_ID STREQUAL Clang)
  # Only the client guides the fuzzers. Tracing each round of the ciphers would just slow them.
  set_source_files_properties(${client_sources} DIRECTORY ${PROJECT_SOURCE_DIR}
    PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  foreach(fuzzer parsers session helpers)
    add_executable(fuzz-${fuzzer} fuzz/${fuzzer}.c)
    target_link_options(fuzz-${fuzzer} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(fuzz-${fuzzer} PRIVATE rig)
  endforeach()
endif()
