#include "queue.h"

#include <string.h>

#include "../crypto/platform.h"
#include "timer.h"

// CoAP's default Max-Age, after which an observer may register again (RFC 7641, section 3.3.1).
enum { DEFAULT_REFRESH_SECONDS = 60 };

PRISEC_NOINLINE const prisec_option* prisec_request_option(const prisec_request* request,
                                                           uint16_t number) {
  const prisec_option* option = request->options;
  for (uint8_t left = request->option_count; left > 0; left--, option++) {
    if (option->number == number) {
      return option;
    }
  }
  return NULL;
}

PRISEC_NOINLINE prisec_request** prisec_queue_link(prisec_client* client,
                                                   const prisec_request* request) {
  prisec_request** link = &client->queue;
  while (*link != NULL && *link != request) {
    link = &(*link)->state.next;
  }
  return link;
}

PRISEC_NOINLINE prisec_request* prisec_queue_find(const prisec_client* client, uint16_t token) {
  prisec_request* request = client->queue;
  while (request != NULL && !(request->state.bound && request->state.token == token)) {
    request = request->state.next;
  }
  return request;
}

void prisec_queue_remove(prisec_client* client, prisec_request* request) {
  prisec_request** link = prisec_queue_link(client, request);
  if (*link == NULL) {
    return;
  }
  *link = request->state.next;
  request->state.next = NULL;
  if (request == client->exchange.request) {
    memset(&client->exchange, 0, sizeof client->exchange);
  }
}

void prisec_queue_retire(prisec_client* client, prisec_request* request) {
  prisec_queue_remove(client, request);
  if (request->observe) {
    *prisec_queue_link(client, NULL) = request;
    // A late response to an offer must not pass for a notification.
    request->state.bound &= client->grant.held;
    const uint16_t seconds =
        request->refresh_seconds != 0 ? request->refresh_seconds : DEFAULT_REFRESH_SECONDS;
    prisec_timer_start(&request->state.refresh, client, seconds * PRISEC_SECOND);
  }
}
