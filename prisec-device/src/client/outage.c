#include "outage.h"

#include "../crypto/platform.h"
#include "timer.h"

// In seconds. An interval is between one and two times its least.
enum { EAGER_FOR = 32, EAGER_LEAST = 3, GROWTH_DIVISOR = 4, GROWN_AFTER = 30 * GROWTH_DIVISOR };

// Between one and two seconds. Message ids follow from the device's secret, whereas the boards of a
// fleet may all draw the same numbers from their random source.
static PRISEC_NOINLINE uint16_t spread(const prisec_client* client) {
  uint16_t noise = (uint16_t)(client->next_message_id * 40503U + client->outage_seconds +
                              client->exchange.silent_seconds);
  // A linear step would keep any two devices at a fixed distance.
  noise = (uint16_t)((noise ^ noise >> 8U) * 40503U);
  return (uint16_t)(PRISEC_SECOND + prisec_under_a_second(noise));
}

void prisec_outage_announced(prisec_client* client) {
  client->outage_seconds = 1;
  prisec_timer_start(&client->offer_pause, client,
                     (uint16_t)(2U * spread(client) - (uint16_t)PRISEC_SECOND));
}

void prisec_outage_noticed(prisec_client* client) {
  for (const prisec_request* request = client->queue; request != NULL;
       request = request->state.next) {
    client->outage_seconds |= request->observe;
  }
}

PRISEC_NOINLINE uint16_t prisec_outage_interval(const prisec_client* client) {
  const uint8_t seconds = client->outage_seconds;
  const uint8_t least = seconds < EAGER_FOR ? EAGER_LEAST : seconds / GROWTH_DIVISOR;
  return (uint16_t)((unsigned)least * spread(client));
}

void prisec_outage_lengthen(prisec_client* client, uint16_t milliseconds) {
  if (client->outage_seconds > 0) {
    const uint8_t total = (uint8_t)(client->outage_seconds + prisec_whole_seconds(milliseconds));
    client->outage_seconds = total < GROWN_AFTER ? total : GROWN_AFTER;
  }
}
