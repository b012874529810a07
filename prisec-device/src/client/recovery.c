#include "recovery.h"

#include <string.h>

#include "../crypto/platform.h"
#include "queue.h"
#include "timer.h"

enum { BLOCK1 = 27, MORE_BLOCKS = 0x08 };
#define NO_AGE UINT32_MAX

bool prisec_is_harmless(const prisec_request* request) {
  // A request runs only with the last block of its upload.
  const prisec_option* block = prisec_request_option(request, BLOCK1);
  return prisec_is_safe(request) ||
         (block != NULL && block->length > 0 &&
          (((const uint8_t*)block->value)[block->length - 1] & MORE_BLOCKS) != 0);
}

PRISEC_NOINLINE void prisec_recovery_note(prisec_client* client) {
  const prisec_request* request = client->exchange.request;
  prisec_recovery* recovery = &client->exchange.recovery;
  recovery->may_inquire = client->grant.named && !prisec_is_harmless(request);
  // With an Echo, a request may run on a gateway that is past the time it has promised to stop by.
  recovery->clock = client->exchange.echo_length > 0 ? PRISEC_CLOCK_STOPS : client->config->clock;
  recovery->sent_at = prisec_now(client);
  memcpy(recovery->subject, client->grant.name, PRISEC_GRANT_NAME_SIZE);
  memcpy(recovery->subject + PRISEC_GRANT_NAME_SIZE, request->state.sequence.bytes + 1,
         sizeof(uint32_t));
  if (!recovery->repeating) {
    memcpy(recovery->original, recovery->subject, sizeof recovery->original);
  }
}

// Too low an age has a request run twice, and too high a one only leaves it in doubt.
static uint32_t age(const prisec_recovery* recovery, const prisec_grant* grant) {
  if (recovery->clock != PRISEC_CLOCK_STEADY) {
    return NO_AGE;
  }
  // The names tell which came first. The clock cannot, since it wraps around.
  if (memcmp(recovery->subject, grant->name, sizeof grant->name) == 0) {
    return 0;
  }
  // Each reading of the clock was rounded down.
  const uint32_t rounded_up = grant->lifetime.start - recovery->sent_at + 1;
  return rounded_up == 0 ? NO_AGE : rounded_up;
}

void prisec_recovery_put(prisec_writer* out, const prisec_client* client) {
  const prisec_recovery* recovery = &client->exchange.recovery;
  const bool inquiring = recovery->step == PRISEC_STEP_INQUIRY;
  prisec_put(out, recovery->subject, inquiring ? sizeof recovery->subject : PRISEC_TICKET_SIZE);
  if (inquiring) {
    prisec_put_number(out, age(recovery, &client->grant), sizeof(uint32_t));
  }
}
