// A process as a board: its serial line is standard input and output, and its storage a file.
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "board.h"

static int file;

void board_start(void) { file = open("storage.bin", O_RDWR | O_CLOEXEC); }

uint32_t board_milliseconds(void* user) {
  (void)user;
  struct timespec now;
  clock_gettime(CLOCK_BOOTTIME, &now);
  return (uint32_t)now.tv_sec * 1000 + (uint32_t)(now.tv_nsec / 1000000);
}

void board_put(void* user, uint8_t byte) {
  (void)user;
  putchar(byte);
}

bool board_has_input(void) {
  fflush(stdout);
  struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, 5) > 0;
}

int board_get(void* user) {
  (void)user;
  uint8_t byte = 0;
  if (read(STDIN_FILENO, &byte, 1) != 1) {
    exit(0);
  }
  return byte;
}

bool board_read(void* user, size_t offset, uint8_t* data, size_t length) {
  (void)user;
  return pread(file, data, length, (off_t)offset) == (ssize_t)length;
}

bool board_write(void* user, size_t offset, const uint8_t* data, size_t length) {
  (void)user;
  return pwrite(file, data, length, (off_t)offset) == (ssize_t)length;
}

#if PRISEC_FORWARD_SECRECY
#include <sodium.h>

bool board_random(void* user, uint8_t* data, size_t length) {
  (void)user;
  if (sodium_init() < 0) {
    return false;
  }
  randombytes_buf(data, length);
  return true;
}

bool board_x25519(void* user, uint8_t* result, const uint8_t* scalar, const uint8_t* point) {
  (void)user;
  return crypto_scalarmult_curve25519(result, scalar, point) == 0;
}
#endif
