#include "response.h"

#include <string.h>

#include "../crypto/platform.h"
#include "exchange.h"
#include "keys.h"
#include "outage.h"
#include "queue.h"
#include "recovery.h"
#include "signals.h"
#include "timer.h"

enum { TOO_MANY_REQUESTS = PRISEC_CODE(4, 29), DEFAULT_MAX_AGE = 60 };

static prisec_status deliver(prisec_client* client, const prisec_response* response,
                             prisec_reply* reply, prisec_status status) {
  reply->code = response->code;
  reply->payload = response->body.payload;
  reply->payload_length = response->body.payload_length;
  reply->options = response->body.options;
  reply->options_length = response->body.options_length;
  reply->notification = response->follows_another;
  return prisec_exchange_finish(client, response->request, reply, status);
}

// The request did not run, or is an observation that has ended. Either goes out again.
static prisec_status repeat(prisec_client* client, const prisec_response* response,
                            prisec_reply* reply) {
  if (response->request == client->exchange.request) {
    return prisec_exchange_repeat(client, reply, PRISEC_NO_GRANT);
  }
  response->request->state.refresh.length = 0;
  return PRISEC_IDLE;
}

static prisec_status obey(prisec_client* client, const prisec_response* response,
                          const prisec_signal* signal, prisec_reply* reply) {
  prisec_exchange* exchange = &client->exchange;
  const bool observes = response->request->observe;
  if (prisec_signal_is_refusal(signal)) {
    reply->may_have_run = signal->has_run;
    reply->min_key_bits = signal->min_key_bits;
#if PRISEC_FORWARD_SECRECY
    if (signal->kind == PRISEC_SIGNAL_FLOOR && signal->wants_forward_secrecy) {
      return deliver(client, response, reply, PRISEC_NO_FORWARD_SECRECY);
    }
#endif
    return deliver(client, response, reply,
                   signal->kind == PRISEC_SIGNAL_BLOCKED ? PRISEC_BLOCKED : PRISEC_BELOW_FLOOR);
  }
  if (!client->grant.held) {
    return deliver(client, response, reply, PRISEC_NO_GRANT);
  }
  if (signal->kind == PRISEC_SIGNAL_NOT_RUN) {
    // No setback: the doubt that led here has been counted.
    exchange->recovery.step = PRISEC_STEP_REQUEST;
    exchange->phase = PRISEC_PHASE_READY;
    return PRISEC_IDLE;
  }
  if (signal->kind >= PRISEC_SIGNAL_UNKNOWN) {
    // To a repeatable request, which goes out again anyway, both kinds mean unknown.
    exchange->recovery.in_doubt =
        (uint8_t)(signal->kind - response->request->repeatable) == PRISEC_SIGNAL_COPY_WANTED;
    return prisec_exchange_stop_asking(client, reply, PRISEC_OUTCOME_UNKNOWN);
  }
  if (signal->kind == PRISEC_SIGNAL_LOST) {
    if (!observes && exchange->recovery.may_inquire) {
      return prisec_exchange_stop_asking(client, reply, PRISEC_RESPONSE_LOST);
    }
    reply->may_have_run = true;
    return deliver(client, response, reply, PRISEC_RESPONSE_LOST);
  }
  if (signal->kind == PRISEC_SIGNAL_HELD && !observes) {
    exchange->recovery.step = PRISEC_STEP_CLAIM;
    memcpy(exchange->recovery.subject, signal->ticket, PRISEC_TICKET_SIZE);
  }
  // Only a gateway that is stopping ends an observation without waiting for an acknowledgement.
  if (observes && response->non_confirmable) {
    prisec_outage_announced(client);
  }
  // The keys stay for now, since another request may be waiting for its response.
  client->grant.outdated = true;
  return repeat(client, response, reply);
}

// Max-Age says when to try again (RFC 8516, section 3), here up to 255 seconds. Zero is no advice:
// it is what an upstream's 429 without Retry-After becomes.
static PRISEC_NOINLINE void back_off(prisec_timer* timer, const prisec_client* client,
                                     const prisec_response* response) {
  uint8_t seconds = 0;
  prisec_coap_options age;
  if (prisec_coap_find(&age, &response->body, PRISEC_COAP_MAX_AGE)) {
    for (size_t i = 0; i < age.length; i++) {
      seconds = seconds == 0 ? age.value[i] : UINT8_MAX;
    }
  }
  seconds = seconds == 0 ? DEFAULT_MAX_AGE : seconds;
  prisec_timer_start(timer, client, seconds * PRISEC_SECOND);
}

// RFC 7252, section 5.4.1. Above all, a first block must not pass for the whole representation.
static bool is_understood(const prisec_response* response) {
  prisec_coap_options options;
  prisec_coap_options_init(&options, response->body.options, response->body.options_length);
  while (prisec_coap_next_option(&options)) {
    if (prisec_coap_is_critical(options.number) &&
        prisec_request_option(response->request, options.number) == NULL) {
      return false;
    }
  }
  return true;
}

// Returns PRISEC_OK without setting `reply->request` for an answer to the offer.
static PRISEC_NOINLINE prisec_status dispatch(prisec_client* client,
                                              const prisec_response* response,
                                              prisec_reply* reply) {
  prisec_exchange* exchange = &client->exchange;
  prisec_request* request = response->request;
  prisec_coap_options option;
  request->state.observing = client->grant.held && request->observe &&
                             prisec_coap_is_success(response->code) &&
                             prisec_coap_find(&option, &response->body, PRISEC_COAP_OBSERVE);
  const bool challenged = response->code == PRISEC_CODE(4, 1) &&
                          prisec_coap_find(&option, &response->body, PRISEC_COAP_ECHO) &&
                          option.length > 0 && option.length <= sizeof exchange->echo;
  if (request == exchange->request) {
    exchange->echo_length = challenged ? (uint8_t)option.length : 0;
    if (challenged) {
      memcpy(exchange->echo, option.value, option.length);
    }
  }
  if (challenged) {
    return repeat(client, response, reply);
  }
  prisec_signal signal;
  const bool inquired =
      request == exchange->request &&
      ((exchange->recovery.step & PRISEC_STEP_INQUIRY) | exchange->recovery.in_doubt);
  if (prisec_signal_parse(&signal, response->code, &response->body) &&
      (signal.kind < PRISEC_SIGNAL_NOT_RUN || inquired)) {
    return obey(client, response, &signal, reply);
  }
  const bool throttled = response->code == TOO_MANY_REQUESTS;
  if (client->grant.held) {
    // A resource may send a 4.29 too, so whether to repeat a request is for the caller to say.
    reply->may_have_run = true;
    const prisec_status status = deliver(
        client, response, reply, is_understood(response) ? PRISEC_OK : PRISEC_UNSUPPORTED_OPTION);
    if (throttled && request->observe) {
      back_off(&request->state.refresh, client, response);
    }
    return status;
  }
  if (throttled) {
    back_off(&client->offer_pause, client, response);
    return repeat(client, response, reply);
  }
  if (response->code == PRISEC_CODE(5, 3) && prisec_exchange_is_recovering(client)) {
    return prisec_exchange_postpone(client, reply);
  }
  return response->code == PRISEC_CODE(2, 1) ? PRISEC_OK
                                             : deliver(client, response, reply, PRISEC_NO_GRANT);
}

prisec_status prisec_response_handle(prisec_client* client, const prisec_response* response,
                                     prisec_reply* reply) {
  prisec_status status = dispatch(client, response, reply);
  if (status != PRISEC_OK || reply->request != NULL) {
    return status;
  }
  // Deriving keys takes the most stack, so it waits until all that parsed has returned.
  status = prisec_keys_accept_grant(client, response->body.payload, response->body.payload_length);
  if (status != PRISEC_OK) {
    return prisec_exchange_finish(client, response->request, reply, status);
  }
  client->exchange.phase = PRISEC_PHASE_READY;
  // A gateway that gives no names answers no inquiries.
  return client->exchange.recovery.step == PRISEC_STEP_INQUIRY && !client->grant.named
             ? prisec_exchange_stop_asking(client, reply, PRISEC_OUTCOME_UNKNOWN)
             : PRISEC_IDLE;
}
