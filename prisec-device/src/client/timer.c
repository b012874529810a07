#include "timer.h"

#include "../crypto/platform.h"

uint32_t prisec_now(const prisec_client* client) {
  return client->config->milliseconds(client->config->user);
}

PRISEC_NOINLINE void prisec_timer_start(prisec_timer* timer, const prisec_client* client,
                                        uint32_t milliseconds) {
  timer->start = prisec_now(client);
  timer->length = milliseconds;
}

uint32_t prisec_timer_left(const prisec_timer* timer, const prisec_client* client) {
  const uint32_t elapsed = prisec_now(client) - timer->start;
  return elapsed < timer->length ? timer->length - elapsed : 0;
}
