// A request in doubt, with a gateway that names its grants.
#include "rig.h"

#define CLAIM_START "02 bb'.well-known' 06'prisec' 04'held'"
#define POST "02 b4'echo'"
#define NO_AGE UINT32_MAX

static prisec_request post = {.method = PRISEC_POST, .path = "/echo"};
static prisec_request repeatable = {.method = PRISEC_POST, .path = "/echo", .repeatable = true};

typedef struct {
  bytes name;
  uint32_t sent_at;
} message;

// The request that has just gone out.
static message last_message(void) {
  CHECK_BYTES(bytes_of(rig.last.plaintext.at, hex(POST).length), hex(POST));
  return (message){join(rig_grant_name(), big_endian(rig.last.sequence, 4)), rig.now};
}

static message start_with_clock(prisec_request* request, uint8_t clock) {
  rig_start_named();
  rig.config.clock = clock;
  rig_send(request);
  return last_message();
}

static message start_with(prisec_request* request) {
  return start_with_clock(request, PRISEC_CLOCK_STEADY);
}

static void check_inquiry(message subject, uint32_t age) {
  CHECK_BYTES(rig.last.plaintext,
              join(join(hex(CLAIM_START "ff"), subject.name), big_endian(age, 4)));
}

// The grant's answer has just arrived.
static void check_fresh_inquiry(message subject) {
  check_inquiry(subject, rig.now - subject.sent_at + 1);
}

static void restart_gateway(void) {
  CHECK_STATUS(rig_refuse(PRISEC_CODE(4, 1)), PRISEC_IDLE);
  rig_renew(&prisec_chacha20_poly1305);
}

static void check_repeats(message original) {
  CHECK_BYTES(rig.last.plaintext, join(hex(POST "ec fce4"), original.name));
}

TEST(a_request_that_has_not_run_goes_out_as_a_new_one) {
  for (int cause = 0; cause < 4; cause++) {
    const message first = start_with(&post);
    if (cause == 0) {
      prisec_network_changed(&rig.client);
      CHECK_STATUS(rig_poll(), PRISEC_IDLE);
    } else if (cause == 1) {
      CHECK_STATUS(rig_deliver(peer_header(RST, 0, rig.last.id, hex(""))), PRISEC_IDLE);
    } else {
      CHECK_STATUS(rig_refuse((uint8_t)PRISEC_CODE(4, cause - 2)), PRISEC_IDLE);
    }
    rig_renew(&prisec_ascon_aead128);
    check_inquiry(first, 1001);
    CHECK_STATUS(rig_respond(NOT_RUN), PRISEC_IDLE);
    CHECK_BYTES(rig.last.plaintext, hex(POST));
    CHECK(rig_respond(BLOCKED) == PRISEC_BLOCKED && !rig.reply.may_have_run);
  }
}

TEST(an_inquiry_ends_the_request_with_what_the_gateway_knows) {
  static const struct {
    const char* reply;
    prisec_status status;
  } cases[] = {{"44 ff 'done'", PRISEC_OK},
               {UNKNOWN, PRISEC_OUTCOME_UNKNOWN},
               {LOST, PRISEC_RESPONSE_LOST},
               {BLOCKED, PRISEC_BLOCKED}};
  for (size_t i = 0; i < COUNT(cases); i++) {
    start_with(&post);
    restart_gateway();
    CHECK_STATUS(rig_respond(cases[i].reply), cases[i].status);
    CHECK(rig.reply.request == &post && rig.reply.may_have_run && rig.requests == 3);
  }
}

TEST(the_age_runs_from_the_first_transmission_to_the_grants_answer) {
  const message first = start_with(&post);
  CHECK(rig_wait(3000) == PRISEC_IDLE && rig_wait(6000) == PRISEC_IDLE && rig.requests == 3);
  CHECK_STATUS(rig_refuse(PRISEC_CODE(4, 1)), PRISEC_IDLE);
  CHECK(rig_last_is_offer());
  rig.now += 1500;
  CHECK_STATUS(rig_answer(&prisec_chacha20_poly1305, 3600, ""), PRISEC_IDLE);
  check_inquiry(first, 10501);
  CHECK(rig_wait(3000) == PRISEC_IDLE && rig.requests == 6);
  check_inquiry(first, 10501);
}

TEST(a_long_sleep_never_makes_a_request_look_young) {
  static const uint32_t sleeps[][2] = {{1U << 31, (1U << 31) + 1}, {UINT32_MAX, NO_AGE}};
  for (size_t i = 0; i < COUNT(sleeps); i++) {
    const message first = start_with(&post);
    prisec_network_changed(&rig.client);
    CHECK(rig_wait(sleeps[i][0]) == PRISEC_IDLE && rig_poll() == PRISEC_IDLE);
    CHECK_STATUS(rig_answer(&prisec_chacha20_poly1305, 3600, ""), PRISEC_IDLE);
    check_inquiry(first, sleeps[i][1]);
  }
}

TEST(an_inquiry_is_about_the_latest_message_that_carried_the_request) {
  start_with(&post);
  CHECK_STATUS(rig_respond(RENEW), PRISEC_IDLE);
  rig_renew(&prisec_ascon_aead128);
  const message renewed = last_message();
  restart_gateway();
  check_inquiry(renewed, 1001);
  rig.now += 700;
  CHECK_STATUS(rig_respond(NOT_RUN), PRISEC_IDLE);
  const message third = last_message();
  restart_gateway();
  check_inquiry(third, 1001);
}

TEST(an_inquiry_keeps_its_subject_whatever_befalls_it) {
  const message first = start_with(&post);
  restart_gateway();
  const uint32_t age = rig.now - first.sent_at + 1;
  rig.now += 300;
  CHECK_STATUS(rig_respond(CHALLENGE), PRISEC_IDLE);
  CHECK_BYTES(rig.last.plaintext,
              join(join(hex(CLAIM_START "d8e4 'the-echo' ff"), first.name), big_endian(age, 4)));
  CHECK_STATUS(rig_respond(RENEW), PRISEC_IDLE);
  rig_renew(&prisec_ascon_aead128);
  check_fresh_inquiry(first);
  restart_gateway();
  check_fresh_inquiry(first);
  prisec_network_changed(&rig.client);
  CHECK_STATUS(rig_poll(), PRISEC_IDLE);
  rig_renew(&prisec_ascon_aead128);
  check_fresh_inquiry(first);
  CHECK_STATUS(rig_respond("44"), PRISEC_OK);
}

TEST(a_message_with_an_echo_has_no_age) {
  start_with(&post);
  CHECK_STATUS(rig_respond(CHALLENGE), PRISEC_IDLE);
  const message echoing = last_message();
  CHECK(rig_acknowledge() == PRISEC_IDLE && rig_wait(15000) == PRISEC_IDLE);
  check_inquiry(echoing, NO_AGE);
  restart_gateway();
  check_inquiry(echoing, NO_AGE);
  CHECK_STATUS(rig_respond(NOT_RUN), PRISEC_IDLE);
  const message plain = last_message();
  restart_gateway();
  check_fresh_inquiry(plain);
}

TEST(a_clock_that_stops_gives_no_age_nor_does_one_of_an_unknown_kind) {
  for (uint8_t clock = PRISEC_CLOCK_STOPS; clock <= PRISEC_CLOCK_STOPS + 1; clock++) {
    const message first = start_with_clock(&post, clock);
    restart_gateway();
    check_inquiry(first, NO_AGE);
  }
}

TEST(an_unstated_clock_gives_an_age_when_the_only_transmission_was_refused) {
  const message first = start_with_clock(&post, 0);
  restart_gateway();
  check_fresh_inquiry(first);
  CHECK(rig_wait(3000) == PRISEC_IDLE && rig.requests == 4);
  restart_gateway();
  check_fresh_inquiry(first);
}

// Firmware may have slept for hours, with its clock stopped, after a copy that ran.
TEST(an_unstated_clock_gives_no_age_if_a_copy_may_have_run) {
  enum { RETRANSMITTED, ACKNOWLEDGED, REMINDED, MOVED, ECHOING, CASES };
  for (int cause = 0; cause < CASES; cause++) {
    message subject = start_with_clock(&post, 0);
    if (cause == RETRANSMITTED) {
      CHECK(rig_wait(3000) == PRISEC_IDLE && rig.requests == 2);
    } else if (cause == ACKNOWLEDGED || cause == REMINDED) {
      CHECK_STATUS(rig_acknowledge(), PRISEC_IDLE);
      CHECK_STATUS(rig_wait(cause == REMINDED ? 15000 : 0), PRISEC_IDLE);
    } else if (cause == ECHOING) {
      CHECK_STATUS(rig_respond(CHALLENGE), PRISEC_IDLE);
      subject = last_message();
    }
    if (cause == MOVED) {
      prisec_network_changed(&rig.client);
      CHECK_STATUS(rig_poll(), PRISEC_IDLE);
      rig_renew(&prisec_chacha20_poly1305);
    } else {
      restart_gateway();
    }
    check_inquiry(subject, NO_AGE);
    // That an inquiry's only transmission is refused says nothing of the request.
    restart_gateway();
    check_inquiry(subject, NO_AGE);
  }
}

TEST(a_ticket_takes_the_place_of_an_inquiry_and_the_request_has_then_run) {
  start_with(&post);
  restart_gateway();
  CHECK_STATUS(rig_respond(HELD), PRISEC_IDLE);
  rig_renew(&prisec_ascon_aead128);
  restart_gateway();
  CHECK_BYTES(rig.last.plaintext, hex(CLAIM_START "ff 'ticket-1'"));
  const unsigned requests = rig.requests;
  rig_respond(NOT_RUN);
  CHECK(rig.reply.request == &post && rig.reply.may_have_run && rig.requests == requests);
}

TEST(the_name_is_found_among_other_extensions) {
  rig_start();
  rig_send(&post);
  CHECK_STATUS(rig_answer(&prisec_chacha20_poly1305, 3600, "a3 21 00 1802 48'the name' 01 81 02"),
               PRISEC_IDLE);
  const message first = {hex("'the name' 00000000"), rig.now};
  rig.gives_names = true;
  restart_gateway();
  check_fresh_inquiry(first);
}

TEST(a_gateway_that_gives_the_new_grant_no_name_is_not_asked) {
  start_with(&post);
  rig.gives_names = false;
  CHECK(rig_refuse(PRISEC_CODE(4, 1)) == PRISEC_IDLE && rig_wait(1000) == PRISEC_IDLE);
  CHECK_STATUS(rig_answer(&prisec_chacha20_poly1305, 3600, ""), PRISEC_OUTCOME_UNKNOWN);
  CHECK(rig.reply.may_have_run && rig.requests == 2);

  const message original = start_with(&repeatable);
  rig.gives_names = false;
  restart_gateway();
  CHECK_BYTES(rig.last.plaintext, hex(POST));
  rig.gives_names = true;
  restart_gateway();
  check_repeats(original);
}

TEST(a_repeatable_request_is_asked_about_first_and_its_copies_name_the_original) {
  static const char* const endings[] = {UNKNOWN, LOST};
  for (size_t i = 0; i < COUNT(endings); i++) {
    const message first = start_with(&repeatable);
    restart_gateway();
    check_fresh_inquiry(first);
    CHECK_STATUS(rig_respond(NOT_RUN), PRISEC_IDLE);
    CHECK_BYTES(rig.last.plaintext, hex(POST));
    const message original = last_message();
    restart_gateway();
    CHECK_STATUS(rig_respond(endings[i]), PRISEC_IDLE);
    check_repeats(original);

    const message copy = last_message();
    restart_gateway();
    check_fresh_inquiry(copy);
    CHECK_STATUS(rig_respond(i == 0 ? NOT_RUN : UNKNOWN), PRISEC_IDLE);
    check_repeats(original);
    CHECK(rig_respond(BLOCKED) == PRISEC_BLOCKED && rig.reply.may_have_run);
    rig_send(&repeatable);
    CHECK_BYTES(rig.last.plaintext, hex(POST));
  }
}

TEST(a_repeatable_request_whose_claim_fails_names_its_original_too) {
  const message original = start_with(&repeatable);
  CHECK_STATUS(rig_respond(HELD), PRISEC_IDLE);
  rig_renew(&prisec_ascon_aead128);
  CHECK_STATUS(rig_respond(LOST), PRISEC_IDLE);
  check_repeats(original);
}

static void check_is_copy_in_doubt(message original) {
  CHECK_BYTES(rig.last.plaintext, join(hex(POST "ec fce5"), original.name));
}

static message start_copy_in_doubt(void) {
  const message original = start_with(&post);
  restart_gateway();
  CHECK_STATUS(rig_respond(COPY_WANTED), PRISEC_IDLE);
  check_is_copy_in_doubt(original);
  return original;
}

TEST(a_copy_that_the_gateway_wants_keeps_naming_its_original) {
  const message original = start_copy_in_doubt();
  CHECK_STATUS(rig_respond(RENEW), PRISEC_IDLE);
  rig_renew(&prisec_ascon_aead128);
  check_is_copy_in_doubt(original);
  restart_gateway();
  CHECK_STATUS(rig_respond(NOT_RUN), PRISEC_IDLE);
  check_is_copy_in_doubt(original);
  CHECK_STATUS(rig_respond("44"), PRISEC_OK);
  rig_send(&post);
  CHECK_BYTES(rig.last.plaintext, hex(POST));
}

TEST(a_repeatable_request_is_never_a_copy_in_doubt) {
  const message original = start_with(&repeatable);
  restart_gateway();
  CHECK_STATUS(rig_respond(COPY_WANTED), PRISEC_IDLE);
  check_repeats(original);
}

TEST(a_copy_that_the_gateway_turns_down_stays_in_doubt) {
  start_copy_in_doubt();
  CHECK(rig_respond(UNKNOWN) == PRISEC_OUTCOME_UNKNOWN && rig.reply.may_have_run);
}

TEST(a_copy_in_doubt_never_goes_to_a_gateway_that_would_run_it) {
  start_copy_in_doubt();
  CHECK(rig_respond(RENEW) == PRISEC_IDLE && rig_wait(1000) == PRISEC_IDLE && rig_last_is_offer());
  rig.gives_names = false;
  CHECK_STATUS(rig_answer(&prisec_chacha20_poly1305, 3600, ""), PRISEC_OUTCOME_UNKNOWN);
  CHECK(rig_last_is_offer() && rig.reply.may_have_run);
}

TEST(nor_does_it_go_without_its_name) {
  static const uint8_t payload[91];
  prisec_request full = post;
  full.payload = payload;
  full.payload_length = sizeof payload;
  full.content_format = PRISEC_NO_FORMAT;
  start_with(&full);
  restart_gateway();
  CHECK(rig_respond(COPY_WANTED) == PRISEC_OUTCOME_UNKNOWN && rig.reply.may_have_run);
}

TEST(a_repeatable_request_that_fills_the_buffer_is_still_repeated) {
  static const uint8_t payload[91];
  prisec_request full = repeatable;
  full.payload = payload;
  full.payload_length = sizeof payload;
  full.content_format = PRISEC_NO_FORMAT;
  start_with(&full);
  const sent_request first = rig.last;
  CHECK(first.datagram.length + 15 > PRISEC_MIN_BUFFER_SIZE);
  restart_gateway();
  CHECK_STATUS(rig_respond(UNKNOWN), PRISEC_IDLE);
  CHECK_BYTES(rig.last.plaintext, first.plaintext);
  CHECK(rig_wait(3000) == PRISEC_IDLE && rig_respond("44") == PRISEC_OK);
}

TEST(only_what_could_run_twice_is_asked_about) {
  static const struct {
    prisec_option block;
    uint8_t method;
    bool asked_about;
  } cases[] = {{{27, "\x0a", 1}, PRISEC_POST, false}, {{27, "\x01\x0a", 2}, PRISEC_PUT, false},
               {{27, "\x12", 1}, PRISEC_POST, true},  {{27, "\x08\x02", 2}, PRISEC_POST, true},
               {{27, NULL, 0}, PRISEC_POST, true},    {{23, "\x0a", 1}, PRISEC_POST, true},
               {{23, "\x02", 1}, PRISEC_GET, false},  {{27, "\x02", 1}, PRISEC_FETCH, false}};
  for (size_t i = 0; i < COUNT(cases); i++) {
    prisec_request request = {
        .method = cases[i].method, .path = "/", .options = &cases[i].block, .option_count = 1};
    rig_start_named();
    rig_send(&request);
    const bytes first = rig.last.plaintext;
    restart_gateway();
    CHECK(equal(rig.last.plaintext, first) != cases[i].asked_about);
  }
}

TEST(an_acknowledged_request_is_asked_about_every_15_seconds_until_its_wait_is_over) {
  const message first = start_with(&post);
  for (unsigned sent = 1; sent <= 6; sent++) {
    CHECK_STATUS(rig_acknowledge(), PRISEC_IDLE);
    CHECK(rig_wait(14999) == PRISEC_IDLE && rig.requests == sent);
    CHECK(rig_wait(1) == PRISEC_IDLE && rig.requests == sent + 1);
    check_inquiry(first, 0);
  }
  CHECK_STATUS(rig_acknowledge(), PRISEC_IDLE);
  CHECK(rig_stay_silent() == PRISEC_TIMEOUT && rig.reply.may_have_run);
  CHECK(rig.now - first.sent_at == 93000);
}

TEST(asking_after_an_acknowledgement_uses_up_no_attempts) {
  const message first = start_with(&post);
  const sent_request request = rig.last;
  for (int i = 0; i < 5; i++) {
    CHECK(rig_acknowledge() == PRISEC_IDLE && rig_wait(15000) == PRISEC_IDLE);
  }
  CHECK_STATUS(rig_notify(&request, CON, NO_PARTIAL_IV, "44"), PRISEC_UNEXPECTED);
  for (int i = 0; i < 6; i++) {
    restart_gateway();
    check_fresh_inquiry(first);
  }
  CHECK(rig_respond(NOT_RUN) == PRISEC_IDLE && rig_respond("44") == PRISEC_OK);
}

TEST(a_recovery_waits_for_a_gateway_that_cannot_serve_it_yet) {
  const message first = start_with(&post);
  CHECK(rig_refuse(PRISEC_CODE(4, 1)) == PRISEC_IDLE && rig_wait(1000) == PRISEC_IDLE);
  CHECK(rig_refuse(PRISEC_CODE(5, 3)) == PRISEC_IDLE && prisec_sleep_time(&rig.client) == 4000);
  CHECK(rig_wait(4000) == PRISEC_IDLE && rig_respond("a3") == PRISEC_IDLE);
  CHECK(prisec_sleep_time(&rig.client) == 8000 && rig_wait(8000) == PRISEC_IDLE);
  CHECK_STATUS(rig_respond(TOO_MANY_FOR_5_SECONDS), PRISEC_IDLE);
  rig.now += 4000;
  rig_renew(&prisec_chacha20_poly1305);
  check_fresh_inquiry(first);
  CHECK(rig_refuse(PRISEC_CODE(5, 3)) == PRISEC_IDLE && prisec_sleep_time(&rig.client) == 32000);
  rig.now += 31000;
  rig_renew(&prisec_chacha20_poly1305);
  check_fresh_inquiry(first);
  CHECK(rig_respond(NOT_RUN) == PRISEC_IDLE && rig_respond("44") == PRISEC_OK);
}

TEST(a_recovery_that_is_never_served_ends) {
  static const struct {
    uint8_t code;
    prisec_status status;
  } cases[] = {{PRISEC_CODE(5, 3), PRISEC_NO_GRANT}, {PRISEC_CODE(4, 1), PRISEC_REJECTED}};
  for (size_t i = 0; i < COUNT(cases); i++) {
    start_with(&post);
    prisec_status status = rig_refuse(PRISEC_CODE(4, 1));
    for (int offers = 0; offers < 6; offers++) {
      CHECK(status == PRISEC_IDLE && rig_wait(prisec_sleep_time(&rig.client)) == PRISEC_IDLE);
      status = rig_refuse(cases[i].code);
    }
    CHECK(status == cases[i].status && rig.reply.may_have_run);
    rig_send(&post);
    CHECK(prisec_sleep_time(&rig.client) <= 1000);
  }
}
