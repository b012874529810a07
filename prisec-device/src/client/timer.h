#ifndef PRISEC_CLIENT_TIMER_H_
#define PRISEC_CLIENT_TIMER_H_

#include "../prisec.h"

#define PRISEC_SECOND UINT32_C(1000)

// Scales noise to 0 to 992 milliseconds, with no division.
static inline uint16_t prisec_under_a_second(uint16_t noise) {
  return (uint16_t)((noise >> 6U) - (noise >> 11U));
}

// Rounded down, and of 1,024 milliseconds each, for the same reason.
static inline uint8_t prisec_whole_seconds(uint16_t milliseconds) {
  return (uint8_t)(milliseconds >> 10U);
}

uint32_t prisec_now(const prisec_client* client);

void prisec_timer_start(prisec_timer* timer, const prisec_client* client, uint32_t milliseconds);
// Zero once it has run out.
uint32_t prisec_timer_left(const prisec_timer* timer, const prisec_client* client);

#endif  // PRISEC_CLIENT_TIMER_H_
