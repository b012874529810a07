#include "incoming.h"

#include <string.h>

#include "../crypto/platform.h"
#include "exchange.h"
#include "oscore.h"
#include "outgoing.h"
#include "queue.h"
#include "response.h"

static bool acknowledges_exchange(const prisec_client* client, const prisec_coap_message* message) {
  const prisec_exchange* exchange = &client->exchange;
  return message->type >= PRISEC_COAP_ACK && message->id == exchange->message_id &&
         (exchange->phase == PRISEC_PHASE_SENT || exchange->phase == PRISEC_PHASE_ACKNOWLEDGED);
}

static prisec_request* find_request(const prisec_client* client,
                                    const prisec_coap_message* message) {
  uint16_t token = 0;
  if (!prisec_coap_is_response(message->code) || message->token_length != sizeof token) {
    return NULL;
  }
  memcpy(&token, message->token, sizeof token);
  return prisec_queue_find(client, token);
}

// CoAP's own messages, which OSCORE does not protect (RFC 8613, section 12.1).
static prisec_status handle_empty(prisec_client* client, uint8_t type, prisec_reply* reply) {
  if (client->exchange.phase != PRISEC_PHASE_SENT) {
    return PRISEC_UNEXPECTED;
  }
  if (type == PRISEC_COAP_RST) {
    return prisec_exchange_recover(client, reply);
  }
  prisec_exchange_acknowledge(client);
  return PRISEC_IDLE;
}

// RFC 8613, section 7.4.1: one response to each message, or notifications in rising order.
static bool is_fresh(const prisec_request_state* state, const prisec_partial_iv* partial_iv) {
  return !state->answered || (state->observing && partial_iv->length > 0 &&
                              memcmp(partial_iv->bytes, state->newest, sizeof state->newest) > 0);
}

static prisec_status open_response(const prisec_client* client, const prisec_coap_message* message,
                                   prisec_response* response) {
  prisec_request_state* state = &response->request->state;
  prisec_coap_options option;
  if (!prisec_coap_find(&option, &message->body, PRISEC_COAP_OSCORE)) {
    return PRISEC_UNPROTECTED;
  }
  prisec_partial_iv partial_iv;
  const size_t length = message->body.payload_length;
  const uint8_t tag_size = client->keys.cipher->tag_size;
  if (!prisec_oscore_parse_option(&partial_iv, option.value, option.length) || length <= tag_size) {
    return PRISEC_MALFORMED;
  }
  uint8_t* buffer = client->config->buffer;
  uint8_t* text = buffer + (message->body.payload - buffer);
  if (!prisec_oscore_open(&client->keys, &state->sequence, &partial_iv, text, length)) {
    return PRISEC_FORGED;
  }
  response->code = text[0];
  if (!prisec_coap_is_response(response->code) ||
      !prisec_coap_parse_body(&response->body, text + 1, length - tag_size - 1)) {
    return PRISEC_MALFORMED;
  }
  // A copy is acknowledged too: the gateway ends an observation whose notification is not.
  if (message->type == PRISEC_COAP_CON) {
    prisec_outgoing_send_empty(client->config, PRISEC_COAP_ACK, message->id);
  }
  if (!is_fresh(state, &partial_iv)) {
    return PRISEC_REPLAYED;
  }
  response->follows_another = state->answered;
  response->non_confirmable = message->type == PRISEC_COAP_NON;
  state->answered = true;
  memcpy(state->newest, partial_iv.bytes, sizeof state->newest);
  return PRISEC_OK;
}

// Returns PRISEC_OK for a verified, fresh response, which is still to be acted on.
static PRISEC_NOINLINE prisec_status admit(prisec_client* client, size_t length,
                                           prisec_response* response, prisec_reply* reply) {
  prisec_coap_message message;
  if (!prisec_coap_parse(&message, client->config->buffer, length)) {
    return PRISEC_MALFORMED;
  }
  const bool acknowledges = acknowledges_exchange(client, &message);
  if (acknowledges && message.code == PRISEC_COAP_EMPTY) {
    return handle_empty(client, message.type, reply);
  }
  response->request = find_request(client, &message);
  if (message.type >= PRISEC_COAP_ACK) {
    if (!acknowledges || response->request != client->exchange.request) {
      return PRISEC_UNEXPECTED;
    }
  } else if (response->request == NULL) {
    // This refuses requests and pings, and ends observations that we have forgotten (RFC
    // 7641, 3.6).
    prisec_outgoing_send_empty(client->config, PRISEC_COAP_RST, message.id);
    return PRISEC_UNEXPECTED;
  }
  const prisec_status status = open_response(client, &message, response);
  if (status != PRISEC_UNPROTECTED || !acknowledges) {
    return status;
  }
  // A gateway that has lost the context or its storage cannot protect saying so. It proves nothing.
  if (message.code == PRISEC_CODE(4, 0) || message.code == PRISEC_CODE(4, 1)) {
    return prisec_exchange_recover(client, reply);
  }
  return message.code == PRISEC_CODE(5, 3) && prisec_exchange_is_recovering(client)
             ? prisec_exchange_postpone(client, reply)
             : status;
}

prisec_status prisec_incoming_handle(prisec_client* client, size_t length, prisec_reply* reply) {
  if (length > client->config->buffer_size) {
    return PRISEC_OVERSIZED;
  }
  prisec_response response;
  const prisec_status status = admit(client, length, &response, reply);
  return status == PRISEC_OK ? prisec_response_handle(client, &response, reply) : status;
}
