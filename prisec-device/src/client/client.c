#include <string.h>

#include "../crypto/platform.h"
#include "../prisec.h"
#include "../wire/coap.h"
#include "agreement.h"
#include "exchange.h"
#include "incoming.h"
#include "keys.h"
#include "outgoing.h"
#include "queue.h"

enum { MAX_PROFILE_LENGTH = 64 };

static bool is_complete(const prisec_config* config) {
  return config->send != NULL && config->receive != NULL && config->milliseconds != NULL &&
         config->storage.read != NULL && config->storage.write != NULL && config->buffer != NULL &&
         config->buffer_size >= PRISEC_MIN_BUFFER_SIZE &&
         config->buffer_size <= PRISEC_MAX_BUFFER_SIZE && config->ciphers != NULL &&
         (config->profile == NULL || strlen(config->profile) <= MAX_PROFILE_LENGTH);
}

prisec_status prisec_init(prisec_client* client, const prisec_config* config) {
  memset(client, 0, sizeof *client);
  if (!is_complete(config) || !prisec_agreement_is_valid(config)) {
    return PRISEC_INVALID_ARGUMENT;
  }
  if (!prisec_outgoing_offer_fits(config)) {
    return PRISEC_TOO_LARGE;
  }
  client->config = config;
  const prisec_status status = prisec_keys_open(client);
  if (status != PRISEC_OK) {
    prisec_wipe(client, sizeof *client);
  }
  return status;
}

PRISEC_NOINLINE prisec_status prisec_send(prisec_client* client, prisec_request* request) {
  if (client->config == NULL) {
    return PRISEC_NOT_INITIALIZED;
  }
  prisec_request** link = prisec_queue_link(client, request);
  if (*link != NULL) {
    return PRISEC_ALREADY_QUEUED;
  }
  if (!prisec_outgoing_is_valid(request, client->config)) {
    return PRISEC_INVALID_ARGUMENT;
  }
  memset(&request->state, 0, sizeof request->state);
  *link = request;
  prisec_exchange_hurry(client);
  return PRISEC_OK;
}

prisec_status prisec_poll(prisec_client* client, prisec_reply* reply) {
  memset(reply, 0, sizeof *reply);
  const prisec_config* config = client->config;
  if (config == NULL) {
    return PRISEC_NOT_INITIALIZED;
  }
  const size_t length = config->receive(config->user, config->buffer, config->buffer_size);
  const prisec_status received =
      length == 0 ? PRISEC_IDLE : prisec_incoming_handle(client, length, reply);
  if (reply->request != NULL) {
    return received;
  }
  client->failures += received != PRISEC_IDLE;
  // Even after a dropped datagram, or a flood of them would stop all timers.
  const prisec_status advanced = prisec_exchange_advance(client, reply);
  return reply->request != NULL ? advanced : received;
}

uint32_t prisec_sleep_time(const prisec_client* client) {
  return prisec_exchange_time_left(client);
}

void prisec_cancel(prisec_client* client, prisec_request* request) {
  prisec_queue_remove(client, request);
}

void prisec_network_changed(prisec_client* client) {
  prisec_exchange* exchange = &client->exchange;
  if (exchange->phase == PRISEC_PHASE_SENT || exchange->phase == PRISEC_PHASE_ACKNOWLEDGED) {
    exchange->phase = client->grant.held ? PRISEC_PHASE_ORPHANED : PRISEC_PHASE_READY;
  }
  exchange->echo_length = 0;
  prisec_agreement_end(client);
  prisec_keys_drop(client);
}

bool prisec_reply_option(const prisec_reply* reply, uint16_t number, prisec_option* option) {
  const prisec_coap_body body = {reply->options, reply->options_length, NULL, 0};
  prisec_coap_options found;
  if (!prisec_coap_find(&found, &body, number)) {
    return false;
  }
  option->number = number;
  option->value = found.value;
  option->length = found.length;
  return true;
}

const prisec_cipher* prisec_granted_cipher(const prisec_client* client) {
  return client->grant.held ? client->keys.cipher : NULL;
}

#if PRISEC_FORWARD_SECRECY
bool prisec_is_forward_secret(const prisec_client* client) { return client->grant.forward_secret; }
#endif

uint32_t prisec_failures(const prisec_client* client) { return client->failures; }
