// What the test firmware needs from a simulated board.
#ifndef BOARD_H_
#define BOARD_H_

#include "prisec.h"

#define BOARD_STORAGE_SIZE 128

void board_start(void);
uint32_t board_milliseconds(void* user);

void board_put(void* user, uint8_t byte);
// Waits a moment for a byte, and returns -1 without one.
int board_get(void* user);
// Sleeps for a moment if no byte is waiting, so that the simulator leaves its host idle.
bool board_has_input(void);

bool board_read(void* user, size_t offset, uint8_t* data, size_t length);
bool board_write(void* user, size_t offset, const uint8_t* data, size_t length);

// Only for firmware with forward secrecy.
bool board_random(void* user, uint8_t* data, size_t length);
bool board_x25519(void* user, uint8_t* result, const uint8_t* scalar, const uint8_t* point);

#endif  // BOARD_H_
