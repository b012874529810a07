#include "asking.h"

#include "../client/timer.h"
#include "../wire/coap.h"

// Header and token 6, OSCORE option 7, Observe 5, code 1, ETag 9, format 3, Max-Age 5, Block2 4,
// Size2 5, two markers, and tag 16.
enum { MAX_BYTES_AROUND_BLOCK = 63 };

enum { MAX_DOUBLINGS = 6, MAX_PAUSE_SECONDS = 255 };

uint8_t prisec_block_szx(const prisec_client* client, uint16_t limit) {
  const size_t room = client->config->buffer_size - MAX_BYTES_AROUND_BLOCK;
  uint8_t szx = 0;
  for (uint16_t next = 2 * PRISEC_SMALLEST_BLOCK;
       next <= room && next <= limit && next <= PRISEC_LARGEST_BLOCK; next *= 2) {
    szx++;
  }
  return szx;
}

uint32_t prisec_reply_number(const prisec_reply* reply, uint16_t option, uint32_t if_absent) {
  prisec_option found;
  if (!prisec_reply_option(reply, option, &found)) {
    return if_absent;
  }
  prisec_reader in;
  prisec_reader_init(&in, found.value, found.length);
  return found.length > sizeof(uint32_t) ? UINT32_MAX
                                         : prisec_take_number(&in, (uint8_t)found.length);
}

bool prisec_is_setback(prisec_status status, const prisec_reply* reply) {
  if (status == PRISEC_OK) {
    return reply->code == PRISEC_CODE(4, 29) || reply->code >= PRISEC_CODE(5, 0);
  }
  return status == PRISEC_TIMEOUT || status == PRISEC_NO_GRANT ||
         status == PRISEC_OUTCOME_UNKNOWN || status == PRISEC_RESPONSE_LOST;
}

void prisec_hold_back(prisec_client* client, prisec_request* request, const prisec_reply* reply,
                      uint8_t setbacks) {
  const uint32_t least = 1U << (setbacks < MAX_DOUBLINGS ? setbacks : MAX_DOUBLINGS);
  uint32_t seconds = prisec_reply_number(reply, PRISEC_COAP_MAX_AGE, 0);
  seconds = seconds < least ? least : seconds;
  seconds = seconds > MAX_PAUSE_SECONDS ? MAX_PAUSE_SECONDS : seconds;
  // The client sends no request before this timer has run out.
  prisec_timer_start(&request->state.refresh, client, seconds * PRISEC_SECOND);
}
