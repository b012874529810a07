// Reads the input as a script for the whole client, with a gateway that has the keys and may say
// anything. The rig checks nonces and dropped datagrams; this checks that no request is lost,
// and that a POST goes out again only once the gateway has said that it did not run, or as a
// copy in doubt. Inputs of odd length make forward-secret grants, whose keys the keyed rig watches.
#include "client/signals.h"
#include "keyed_rig.h"
#include "wire/cursor.h"

static prisec_request requests[] = {
    {.method = PRISEC_POST, .path = "/a", .payload = "1", .payload_length = 1},
    {.method = PRISEC_GET, .path = "/b"},
    {.method = PRISEC_GET, .path = "/c", .observe = true},
    {.method = PRISEC_GET, .path = "/d", .observe = true, .refresh_seconds = 1},
    {.method = PRISEC_POST, .path = "/e", .repeatable = true}};
static bool queued[COUNT(requests)];
static sent_request registration;
// The latest message that carried the first request, unless it is known not to have run.
static bytes in_doubt;
static unsigned requests_seen;

static bytes take_bytes(prisec_reader* script) {
  size_t length = prisec_take_byte(script) % 140U;
  length = length < script->left ? length : script->left;
  return bytes_of(prisec_take(script, length), length);
}

static bytes take_plaintext(prisec_reader* script) {
  static const char* const starts[] = {"44",
                                       "45 60",
                                       CHALLENGE,
                                       RENEW,
                                       HELD,
                                       LOST,
                                       NOT_RUN,
                                       UNKNOWN,
                                       COPY_WANTED,
                                       "a3",
                                       BLOCKED,
                                       TOO_MANY_FOR_5_SECONDS,
                                       "",
                                       ("81 c2 0101 ff a1" SIGNAL_ENTRY),
                                       "41 ff 84 50'sixteen bytes...' 01"};
  const uint8_t choice = prisec_take_byte(script);
  const bytes start = hex(starts[choice % COUNT(starts)]);
  return choice < 128 ? start : join(start, take_bytes(script));
}

static void act_as_caller(uint8_t step) {
  const size_t which = step / 4 % COUNT(requests);
  if (step % 4 < 2) {
    if (which == 0 && !queued[which]) {
      in_doubt.length = 0;
    }
    CHECK_STATUS(prisec_send(&rig.client, &requests[which]),
                 queued[which] ? PRISEC_ALREADY_QUEUED : PRISEC_OK);
    queued[which] = true;
  } else if (step % 4 == 2) {
    prisec_cancel(&rig.client, &requests[which]);
    queued[which] = false;
  } else if (which > 0) {
    prisec_network_changed(&rig.client);
  } else {
    CHECK_STATUS(rig_reset(), PRISEC_OK);
    for (size_t i = 0; i < COUNT(queued); i++) {
      queued[i] = false;
    }
  }
  rig_poll();
}

// Whether this reply to the last message may mean that the request in doubt has not run.
static bool clears_doubt(bytes plaintext) {
  prisec_coap_body body;
  if (plaintext.length == 0 || plaintext.at[0] != PRISEC_CODE(4, 1) ||
      !prisec_coap_parse_body(&body, plaintext.at + 1, plaintext.length - 1)) {
    return false;
  }
  prisec_signal signal;
  prisec_coap_options echo;
  const int kind = prisec_signal_parse(&signal, plaintext.at[0], &body) ? signal.kind : 0;
  return equal(rig.last.datagram, in_doubt)
             ? kind == PRISEC_SIGNAL_RENEW || prisec_coap_find(&echo, &body, PRISEC_COAP_ECHO)
             : kind == PRISEC_SIGNAL_NOT_RUN;
}

// With a good key, one of low order, or none as from an earlier release.
static void answer_offer(uint8_t argument) {
  const prisec_cipher* cipher = rig_ciphers[argument % 3];
  if (rig.config.x25519 == NULL || argument % 8 == 7) {
    rig_answer(cipher, argument, "");
    CHECK(!prisec_is_forward_secret(&rig.client));
  } else if (argument % 8 == 6) {
    keyed_answer_with(cipher, argument, keyed_low_order_point(argument / 8U % LOW_ORDER_POINTS));
    CHECK(prisec_granted_cipher(&rig.client) == NULL);
  } else {
    keyed_answer(cipher, argument);
    CHECK(prisec_is_forward_secret(&rig.client) == (prisec_granted_cipher(&rig.client) != NULL));
  }
}

static void act_as_gateway(uint8_t step, prisec_reader* script) {
  const uint8_t argument = prisec_take_byte(script);
  if (step == 0 && rig_last_is_offer()) {
    // Only an answer that the client can take may replace the rig's grant.
    if (prisec_granted_cipher(&rig.client) == NULL) {
      rig.gives_names = argument < 224;
      answer_offer(argument);
    }
  } else if (step <= 1) {
    const bytes plaintext = take_plaintext(script);
    if (!rig_last_is_offer() || plaintext.at[0] != PRISEC_CODE(2, 1) || plaintext.length < 27) {
      if (clears_doubt(plaintext)) {
        in_doubt.length = 0;
      }
      rig_deliver(rig_response(plaintext));
    }
  } else if (step == 2 && registration.outer_observe) {
    rig_deliver(peer_respond(&registration, argument % 2, 1, argument, take_plaintext(script)));
  } else if (step == 3) {
    const bytes header = peer_header(argument % 4, prisec_take_byte(script), rig.last.id,
                                     argument < 128 ? rig.last.token : hex(""));
    CHECK(rig_deliver(join(header, take_bytes(script))) != PRISEC_OK);
  } else {
    CHECK(rig_deliver(take_bytes(script)) != PRISEC_OK);
  }
}

static bool is_copy_in_doubt(bytes plaintext) {
  prisec_coap_body body;
  prisec_coap_options option;
  return rig.gives_names && prisec_coap_parse_body(&body, plaintext.at + 1, plaintext.length - 1) &&
         prisec_coap_find(&option, &body, 65021);
}

static void note_reply(void) {
  const prisec_request* request = rig.reply.request;
  if (request != NULL) {
    CHECK(queued[request - requests]);
    queued[request - requests] = request->observe;
    rig.reply.request = NULL;
  }
  const bool is_new = rig.requests != requests_seen;
  requests_seen = rig.requests;
  if (is_new && equal(bytes_of(rig.last.plaintext.at, 3), hex("02 b1'a'"))) {
    CHECK(in_doubt.length == 0 || equal(in_doubt, rig.last.datagram) ||
          is_copy_in_doubt(rig.last.plaintext));
    in_doubt = rig.last.datagram;
  }
  if (rig.last.outer_observe) {
    registration = rig.last;
  }
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size % 2 == 0) {
    rig_start();
  } else {
    keyed_start();
  }
  registration.outer_observe = false;
  requests_seen = 0;
  act_as_caller(3);
  prisec_reader script = {data, size, false};
  for (int steps = 0; steps < 100 && script.left > 0; steps++) {
    const uint8_t step = prisec_take_byte(&script);
    if (step % 8 < 5 && rig.requests > 0) {
      act_as_gateway(step % 8, &script);
    } else if (step % 8 == 5) {
      keyed.random_fails = step / 8 == 1;
      rig_wait(step / 8U * step * 20);
    } else {
      act_as_caller(step / 8);
    }
    note_reply();
  }
  // With the gateway silent, all that does not observe must end.
  for (int polls = 0; queued[0] || queued[1] || queued[4]; polls++) {
    CHECK(polls < 200);
    rig_wait(prisec_sleep_time(&rig.client));
    note_reply();
  }
  return 0;
}
