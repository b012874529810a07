#include "exchange.h"

#include <string.h>

#include "../crypto/platform.h"
#include "agreement.h"
#include "keys.h"
#include "outage.h"
#include "outgoing.h"
#include "queue.h"
#include "recovery.h"
#include "timer.h"

// RFC 7252, section 4.8.
enum { ACK_TIMEOUT = 2000 };
#define MAX_TRANSMIT_WAIT (93 * PRISEC_SECOND)

// Five doubling waits add up to this, as prisec_whole_seconds counts them, and four never do.
enum { MAX_SILENT_SECONDS = 57 };

// An acknowledged request's response may have gone to an old address.
#define REMINDER_INTERVAL (15 * PRISEC_SECOND)
enum { MAX_REMINDERS = MAX_TRANSMIT_WAIT / REMINDER_INTERVAL };

// A restart, a renewal and their challenges take four.
enum { MAX_SETBACKS = 6 };

// In milliseconds, and doubled with each setback.
enum { POSTPONEMENT = 1000 };

static bool is_asking(const prisec_exchange* exchange) {
  return exchange->recovery.step != PRISEC_STEP_REQUEST;
}

prisec_status prisec_exchange_finish(prisec_client* client, prisec_request* request,
                                     prisec_reply* reply, prisec_status status) {
  const prisec_exchange* exchange = &client->exchange;
  reply->request = request;
  reply->may_have_run |=
      request == exchange->request && (exchange->may_have_run || is_asking(exchange));
  prisec_queue_retire(client, request);
  if (request->observe && client->outage_seconds > 0) {
    if (status == PRISEC_TIMEOUT) {
      request->state.refresh.length = 0;  // its interval has just passed
    } else if (status == PRISEC_NO_GRANT) {
      const uint16_t interval = prisec_outage_interval(client);
      request->state.refresh.length = interval;
      prisec_outage_lengthen(client, interval);
    }
  }
  return status;
}

static prisec_status fail(prisec_client* client, prisec_reply* reply, prisec_status status) {
  return prisec_exchange_finish(client, client->exchange.request, reply, status);
}

prisec_status prisec_exchange_repeat(prisec_client* client, prisec_reply* reply,
                                     prisec_status otherwise) {
  prisec_exchange* exchange = &client->exchange;
  exchange->phase = PRISEC_PHASE_READY;
  // A challenged offer has not run and goes out again at once, so its key need not be made anew.
  if (exchange->echo_length == 0) {
    prisec_agreement_end(client);
  }
  return ++exchange->setbacks > MAX_SETBACKS ? fail(client, reply, otherwise) : PRISEC_IDLE;
}

prisec_status prisec_exchange_stop_asking(prisec_client* client, prisec_reply* reply,
                                          prisec_status otherwise) {
  prisec_exchange* exchange = &client->exchange;
  exchange->may_have_run = true;
  if (!(exchange->recovery.in_doubt | exchange->request->repeatable) &&
      !prisec_is_harmless(exchange->request)) {
    return fail(client, reply, otherwise);
  }
  exchange->recovery.step = PRISEC_STEP_REQUEST;
  exchange->recovery.repeating |= exchange->recovery.may_inquire;
  return prisec_exchange_repeat(client, reply, PRISEC_REJECTED);
}

prisec_status prisec_exchange_recover(prisec_client* client, prisec_reply* reply) {
  prisec_exchange* exchange = &client->exchange;
  exchange->echo_length = 0;
  if (client->grant.held || exchange->phase == PRISEC_PHASE_ORPHANED) {
    prisec_keys_drop(client);
    if (!is_asking(exchange)) {
      // The only copy was refused, so a clock that stops cannot hide an earlier run.
      if (exchange->phase == PRISEC_PHASE_SENT && exchange->silent_seconds == 0 &&
          exchange->recovery.clock == PRISEC_CLOCK_UNSTATED) {
        exchange->recovery.clock = PRISEC_CLOCK_STEADY;
      }
      if (!exchange->recovery.may_inquire) {
        return prisec_exchange_stop_asking(client, reply, PRISEC_OUTCOME_UNKNOWN);
      }
      exchange->recovery.step = PRISEC_STEP_INQUIRY;
    }
  }
  return prisec_exchange_repeat(client, reply, PRISEC_REJECTED);
}

PRISEC_NOINLINE bool prisec_exchange_is_recovering(const prisec_client* client) {
  return is_asking(&client->exchange) || (client->exchange.may_have_run && !client->grant.held);
}

prisec_status prisec_exchange_postpone(prisec_client* client, prisec_reply* reply) {
  client->exchange.echo_length = 0;
  prisec_keys_drop(client);
  const prisec_status status = prisec_exchange_repeat(client, reply, PRISEC_NO_GRANT);
  // If that ended the exchange, the next one waits no longer than usual.
  prisec_timer_start(&client->offer_pause, client,
                     (uint16_t)((unsigned)POSTPONEMENT << client->exchange.setbacks));
  return status;
}

static PRISEC_NOINLINE bool may_remind(const prisec_client* client) {
  const prisec_exchange* exchange = &client->exchange;
  return client->grant.named && exchange->recovery.may_inquire &&
         exchange->reminders < MAX_REMINDERS;
}

// However it is divided among reminders, the wait is as long as for any other message.
void prisec_exchange_acknowledge(prisec_client* client) {
  prisec_exchange* exchange = &client->exchange;
  uint32_t wait = exchange->reminders == MAX_REMINDERS ? MAX_TRANSMIT_WAIT % REMINDER_INTERVAL
                                                       : MAX_TRANSMIT_WAIT;
  wait = may_remind(client) ? REMINDER_INTERVAL : wait;
  exchange->phase = PRISEC_PHASE_ACKNOWLEDGED;
  prisec_timer_start(&exchange->timer, client, wait);
}

static void remind(prisec_exchange* exchange) {
  exchange->reminders++;
  exchange->phase = PRISEC_PHASE_READY;
  exchange->echo_length = 0;
  if (!is_asking(exchange)) {
    exchange->recovery.step = PRISEC_STEP_INQUIRY;
  }
  // With a new token, the response to the earlier message is reset, and not taken for a forgery.
  exchange->request->state.bound = false;
}

// Anyone can provoke an offer, so there is at most one a second, beside answers to challenges.
static bool is_pausing(const prisec_client* client) {
  return !client->grant.held && client->exchange.echo_length == 0;
}

// An offer that only an observation needs goes at the outage's pace. Nothing else goes more slowly,
// since the observations wait behind it.
static uint16_t pace(const prisec_client* client, uint16_t usual) {
  const uint16_t interval = prisec_outage_interval(client);
  const bool observations_own = client->exchange.request->observe && is_pausing(client);
  return client->outage_seconds > 0 && (interval < usual || observations_own) ? interval : usual;
}

void prisec_exchange_hurry(prisec_client* client) {
  prisec_exchange* exchange = &client->exchange;
  if (client->outage_seconds > 0 && exchange->phase == PRISEC_PHASE_SENT &&
      exchange->request->observe) {
    exchange->timer.length = ACK_TIMEOUT;
  }
}

// The one buffer may have held other datagrams meanwhile, so a retransmission is sealed again under
// the same nonce. That is safe only for the same plaintext, which the first tag vouches for.
static prisec_status transmit(prisec_client* client, prisec_reply* reply, uint16_t timeout) {
  const prisec_config* config = client->config;
  prisec_exchange* exchange = &client->exchange;
  size_t length = 0;
  prisec_status status = prisec_outgoing_seal(client, &length);
  if (status == PRISEC_OK) {
    const uint8_t* tag = config->buffer + length - sizeof exchange->tag;
    if (exchange->silent_seconds == 0) {
      memcpy(exchange->tag, tag, sizeof exchange->tag);
    } else if (memcmp(exchange->tag, tag, sizeof exchange->tag) != 0) {
      status = PRISEC_REQUEST_CHANGED;
    }
  }
  if (status != PRISEC_OK) {
    prisec_wipe(config->buffer, config->buffer_size);
    return fail(client, reply, status);
  }
  config->send(config->user, config->buffer, length);
  prisec_timer_start(&exchange->timer, client, pace(client, timeout));
  return PRISEC_IDLE;
}

// A token lasts as long as the keys, so that a registration replaces the one before it.
static void bind(prisec_client* client, prisec_request_state* state) {
  client->exchange.message_id = client->next_message_id++;
  if (!state->bound) {
    state->token = client->exchange.message_id;
    while (prisec_queue_find(client, state->token) != NULL) {
      state->token++;
    }
  }
  state->bound = true;
  state->answered = false;
}

static uint16_t first_timeout(const prisec_client* client) {
  const prisec_config* config = client->config;
  // Message ids start at an unpredictable point, and this odd factor scatters successive ones.
  const uint16_t noise = config->random != NULL ? config->random(config->user)
                                                : (uint16_t)(client->next_message_id * 40503U);
  return (uint16_t)(ACK_TIMEOUT + prisec_under_a_second(noise));
}

static prisec_status send_new_message(prisec_client* client, prisec_reply* reply) {
  prisec_exchange* exchange = &client->exchange;
  prisec_request_state* state = &exchange->request->state;
  if (is_pausing(client)) {
    prisec_timer_start(&client->offer_pause, client, PRISEC_SECOND);
  }
  // This comes first, so that a generator that keeps failing does not wear the storage.
  prisec_status status = prisec_agreement_begin(client);
  if (status == PRISEC_OK) {
    status = prisec_keys_next_sequence(client, &state->sequence);
  }
  if (status != PRISEC_OK) {
    return fail(client, reply, status);
  }
  bind(client, state);
  exchange->phase = PRISEC_PHASE_SENT;
  exchange->silent_seconds = 0;
  if (client->grant.held && !is_asking(exchange)) {
    prisec_recovery_note(client);
  }
  return transmit(client, reply, first_timeout(client));
}

static prisec_status retransmit_or_time_out(prisec_client* client, prisec_reply* reply) {
  prisec_exchange* exchange = &client->exchange;
  const bool under_grant = client->grant.held;
  const uint16_t waited = (uint16_t)exchange->timer.length;
  exchange->silent_seconds = (uint8_t)(exchange->silent_seconds + prisec_whole_seconds(waited));
  prisec_outage_lengthen(client, waited);
  prisec_status status = PRISEC_TIMEOUT;
  if (exchange->phase == PRISEC_PHASE_SENT && exchange->silent_seconds < MAX_SILENT_SECONDS) {
    status = transmit(client, reply, waited > INT16_MAX ? UINT16_MAX : (uint16_t)(2U * waited));
  } else {
    // The replies that were lost may have been asking for a stronger cipher.
    prisec_keys_drop(client);
    prisec_outage_noticed(client);
    fail(client, reply, status);
  }
  reply->may_have_run |= under_grant && status != PRISEC_IDLE;
  return status;
}

// The request whose turn comes first, and the time until then.
static prisec_request* next_in_line(const prisec_client* client, uint32_t* time_left) {
  prisec_request* next = NULL;
  *time_left = PRISEC_NEVER;
  for (prisec_request* request = client->queue; request != NULL; request = request->state.next) {
    const uint32_t left = prisec_timer_left(&request->state.refresh, client);
    if (left < *time_left) {
      *time_left = left;
      next = request;
    }
  }
  return next;
}

// Between exchanges, or in one that is about to send under a grant that has been used.
static PRISEC_NOINLINE bool may_drop_grant(const prisec_client* client) {
  const prisec_exchange* exchange = &client->exchange;
  // A grant always serves the request that it was fetched for, however short its life.
  const bool awaited = exchange->request != NULL && client->grant.next_sequence == 0;
  return client->grant.held && exchange->phase == PRISEC_PHASE_READY && !awaited;
}

uint32_t prisec_exchange_time_left(const prisec_client* client) {
  const prisec_exchange* exchange = &client->exchange;
  if (exchange->request == NULL) {
    uint32_t until_request = 0;
    next_in_line(client, &until_request);
    const uint32_t until_renewal =
        client->grant.held ? prisec_keys_time_left(client) : PRISEC_NEVER;
    return until_request < until_renewal ? until_request : until_renewal;
  }
  if (exchange->phase == PRISEC_PHASE_READY) {
    return is_pausing(client) ? prisec_timer_left(&client->offer_pause, client) : 0;
  }
  return exchange->phase == PRISEC_PHASE_ORPHANED ? 0 : prisec_timer_left(&exchange->timer, client);
}

prisec_status prisec_exchange_advance(prisec_client* client, prisec_reply* reply) {
  prisec_exchange* exchange = &client->exchange;
  if (may_drop_grant(client) && prisec_keys_time_left(client) == 0) {
    prisec_keys_drop(client);
    exchange->echo_length = 0;
  }
  if (exchange->request == NULL) {
    uint32_t time_left = 0;
    prisec_request* next = next_in_line(client, &time_left);
    exchange->request = time_left == 0 ? next : NULL;
  }
  if (exchange->request == NULL || prisec_exchange_time_left(client) > 0) {
    return PRISEC_IDLE;
  }
  if (exchange->phase == PRISEC_PHASE_ACKNOWLEDGED && may_remind(client)) {
    remind(exchange);
  }
  if (exchange->phase == PRISEC_PHASE_READY) {
    return send_new_message(client, reply);
  }
  if (exchange->phase == PRISEC_PHASE_ORPHANED) {
    return prisec_exchange_recover(client, reply);
  }
  return retransmit_or_time_out(client, reply);
}
