// The driver's platform on a POSIX system.
#define _POSIX_C_SOURCE 199309L  // NOLINT(*-reserved-identifier): POSIX names it so.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "platform.h"

uint8_t platform_arena[1 << 20];
const size_t PLATFORM_ARENA_BYTES = sizeof platform_arena;

void platform_open(void) {}

int platform_close(bool succeeded) {
  return succeeded && fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}

uint8_t platform_read(void) {
  const int byte = getchar();
  return byte == EOF ? 0 : (uint8_t)byte;
}

void platform_write(uint8_t byte) { (void)putchar(byte); }

static uint64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

platform_cost platform_measure(platform_operation* operation, uint32_t count) {
  const uint64_t start = now();
  for (uint32_t i = 0; i < count; i++) {
    operation(NULL);
  }
  return (platform_cost){.ticks = now() - start};
}
