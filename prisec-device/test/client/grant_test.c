#include "rig.h"

static prisec_request post = {.method = PRISEC_POST, .path = "/echo"};
static prisec_request get = {.method = PRISEC_GET, .path = "/echo"};

TEST(the_offer_tells_what_the_device_has) {
  rig_start();
  rig_send(&post);
  CHECK_BYTES(rig_last_offer(), hex("a4 01 4100 02 83 1818 3a00010068 0a"
                                    "04 84 67'unknown' 62'no' 62'no' 64'none' 09 f5"));
  rig_start();
  rig.config.profile = "uno";
  rig.config.typical_message_size = 32;
  rig.config.min_key_bits = 256;
  rig.config.on_battery = true;
  rig.config.hardware_aes = true;
  rig_send(&post);
  CHECK_BYTES(rig_last_offer(), hex("a8 01 4100 02 83 1818 3a00010068 0a 03 63'uno'"
                                    "04 84 67'unknown' 63'yes' 62'no' 64'none'"
                                    "05 1820 06 f5 07 190100 09 f5"));
}

TEST(an_offer_that_is_accepted_at_the_start_always_fits) {
  rig_start();
  rig.config.profile = "twenty-one-characters";
  CHECK_STATUS(rig_reset(), PRISEC_TOO_LARGE);
  // The highest numbers that leave room to ask for a name, and the highest of all.
  static const uint32_t numbers[] = {(1 << 24) - 2, UINT32_MAX - 2};
  for (size_t i = 0; i < COUNT(numbers); i++) {
    rig_start();
    rig.config.profile = "twenty-characters...";
    CHECK_STATUS(rig_reset(), PRISEC_OK);
    rig.client.counter.next = numbers[i];
    rig.gateway_sequence = 1ULL << 39;
    rig.gives_names = true;
    rig_send(&post);
    CHECK_STATUS(rig_respond(CHALLENGE), PRISEC_IDLE);
    CHECK(rig.last.datagram.length == PRISEC_MIN_BUFFER_SIZE);
    const bytes offer = rig_last_offer();
    CHECK(equal(tail(offer, offer.length - 2), hex("09 f5")) == (i == 0));
    CHECK_STATUS(rig_answer(&prisec_ascon_aead128, 86400, ""), PRISEC_IDLE);
    CHECK_STATUS(rig_respond("44"), PRISEC_OK);
  }
}

TEST(a_challenge_is_answered_at_once_and_only_once) {
  rig_start();
  rig_send(&post);
  const sent_request first = rig.last;
  const bytes challenge = rig_response(hex(CHALLENGE));
  CHECK_STATUS(rig_deliver(challenge), PRISEC_IDLE);
  CHECK(rig.last.id != first.id && rig.last.sequence > first.sequence);
  CHECK_BYTES(rig.last.plaintext, join(hex(OFFER_START "d8e3 'the-echo' ff"), rig_last_offer()));
  CHECK_STATUS(rig_deliver(challenge), PRISEC_UNEXPECTED);
  CHECK_STATUS(rig_answer(&prisec_chacha20_poly1305, 3600, ""), PRISEC_IDLE);
  CHECK_BYTES(rig.last.plaintext, hex("02 b4'echo'"));
  CHECK(rig.last.sequence == 0);
}

TEST(the_client_follows_each_change_of_cipher) {
  rig_start_granted();
  for (const prisec_cipher* const* cipher = rig_ciphers; *cipher != NULL; cipher++) {
    rig_send(&post);
    CHECK_STATUS(rig_respond(RENEW), PRISEC_IDLE);
    rig_renew(*cipher);
    CHECK_BYTES(rig.last.plaintext, hex("02 b4'echo'"));
    CHECK(rig_respond("44") == PRISEC_OK && rig.reply.request == &post);
  }
}

static void check_no_grant(prisec_status status) {
  CHECK_STATUS(status, PRISEC_NO_GRANT);
  CHECK(rig.reply.request == &post && !rig.reply.may_have_run && rig.requests == 1);
  CHECK(prisec_granted_cipher(&rig.client) == NULL);
}

TEST(a_cipher_that_was_not_offered_or_is_under_the_devices_floor_is_rejected) {
  rig_start();
  rig_send(&post);
  check_no_grant(rig_answer(&prisec_aes_256_gcm, 3600, ""));
  rig_start();
  rig.config.min_key_bits = 192;
  rig_send(&post);
  check_no_grant(rig_answer(&prisec_ascon_aead128, 3600, ""));
}

TEST(only_a_whole_answer_is_a_grant) {
  static const char* const responses[] = {
      "41",
      "a3",
      "80 ff 'malformed offer'",
      RENEW,
      HELD,
      "44 ff 84 50'sixteen bytes...' 1818 01 44'idid'",
      "41 ff 83 50'sixteen bytes...' 1818 01 44'idid'",
      "41 ff 85 50'sixteen bytes...' 1818 01 44'idid'",
      "41 ff 84 50'sixteen bytes...' 1818 01 44'idid' 00",
      "41 ff 84 4f'fifteen bytes..' 1818 01 44'idid'",
      "41 ff 84 50'sixteen bytes...' 1b0000000100000018 01 44'idid'",
      "41 ff 84 50'sixteen bytes...' 1818 20 44'idid'",
      "41 ff 84 50'sixteen bytes...' 1818 01 45'idid5'",
      "41 ff 85 50'sixteen bytes...' 1818 01 44'idid' a1 02 47'7 bytes'",
      "41 ff 85 50'sixteen bytes...' 1818 01 44'idid' a1 02 68'as text.'",
      "41 ff 85 50'sixteen bytes...' 1818 01 44'idid' a2 02 48'the name'",
      "41 ff 84 50'sixteen bytes...' 1818 01 44'idid' a1 02 48'the name'"};
  for (size_t i = 0; i < COUNT(responses); i++) {
    rig_start();
    rig_send(&post);
    check_no_grant(rig_respond(responses[i]));
  }
}

TEST(an_answer_may_have_further_fields) {
  rig_start();
  rig_send(&post);
  CHECK_STATUS(rig_answer(&prisec_chacha20_poly1305, 3600, "a1 01 82 00 60"), PRISEC_IDLE);
  CHECK_STATUS(rig_respond("44"), PRISEC_OK);
  rig_start();
  rig_send(&post);
  CHECK_STATUS(rig_answer(&prisec_chacha20_poly1305, 3600,
                          "78 33 '51 bytes, which leave no room to derive the key....'"),
               PRISEC_TOO_LARGE);
}

TEST(a_refusal_reaches_the_caller_with_its_cause) {
  rig_start();
  rig.gateway_sequence = UINT32_MAX;
  rig_send(&post);
  CHECK_STATUS(rig_respond("83 c2 0101 ff a2 20 78 37"
                           "'Needs an allowed cipher with a key of at least 256 bits'" SIGNAL_ENTRY
                           "a2 0005 02 190100"),
               PRISEC_BELOW_FLOOR);
  CHECK(rig.reply.code == PRISEC_CODE(4, 3) && rig.reply.min_key_bits == 256);
  rig_start_granted();
  rig_send(&post);
  CHECK(rig_respond(BLOCKED) == PRISEC_BLOCKED && !rig.reply.may_have_run);
  rig_send(&post);
  CHECK_STATUS(rig_respond("83 c2 0101 ff a1" SIGNAL_ENTRY "a3 0004 09 8100 03 f5"),
               PRISEC_BLOCKED);
  CHECK(rig.reply.may_have_run);
}

TEST(what_only_resembles_a_signal_is_the_resources_response) {
  static const char* const responses[] = {
      "81",
      "81 d9 ef 'nine byte'",
      "83 d8 ef 'the-echo'",
      "81 c2 0101 ff a1 20 62 'no'",
      "81 c1 3c ff a1" SIGNAL_ENTRY "a1 0001",
      "83 c2 0101 ff a1" SIGNAL_ENTRY "a1 0001",
      "45 c2 0101 ff a1" SIGNAL_ENTRY "a1 0001",
      "81 c2 0101 ff a1" SIGNAL_ENTRY "a1 0002",
      "83 c2 0101 ff a1" SIGNAL_ENTRY "a1 0006",
      "83 c2 0101 ff a1" SIGNAL_ENTRY "a1 0007",
      "81 c2 0101 ff a1" SIGNAL_ENTRY "a1 0009",
      COPY_WANTED,
      NOT_RUN,
      UNKNOWN,
      "81 c2 0101 ff a1" SIGNAL_ENTRY "a1 00 190101",
      "81 c2 0101 ff a2" SIGNAL_ENTRY "a1 0001",
      "81 c2 0101 ff a1 78 1a 'tag:ubipri.org,2026:prisee' a1 0001"};
  rig_start_granted();
  for (size_t i = 0; i < COUNT(responses); i++) {
    rig_send(&post);
    CHECK_STATUS(rig_respond(responses[i]), PRISEC_OK);
    CHECK(rig.requests == i + 1);
  }
}

TEST(a_held_response_is_claimed_and_the_request_never_repeated) {
  const bytes claim = hex("02 bb'.well-known' 06'prisec' 04'held' ff 'ticket-1'");
  rig_start_granted();
  rig_send(&post);
  CHECK_STATUS(rig_respond(HELD), PRISEC_IDLE);
  rig_renew(&prisec_ascon_aead128);
  CHECK_BYTES(rig.last.plaintext, claim);
  CHECK_STATUS(rig_respond(RENEW), PRISEC_IDLE);
  rig_renew(&prisec_chacha20_poly1305);
  CHECK_BYTES(rig.last.plaintext, claim);
  CHECK(rig_respond("44 ff 'done'") == PRISEC_OK && rig.reply.request == &post);

  rig_send(&post);
  CHECK_BYTES(rig.last.plaintext, hex("02 b4'echo'"));
  CHECK_STATUS(rig_respond(HELD), PRISEC_IDLE);
  rig_renew(&prisec_ascon_aead128);
  CHECK_STATUS(rig_refuse(PRISEC_CODE(4, 1)), PRISEC_IDLE);
  rig_renew(&prisec_ascon_aead128);
  CHECK_BYTES(rig.last.plaintext, claim);
  CHECK(rig_respond(LOST) == PRISEC_RESPONSE_LOST && rig.reply.may_have_run);
}

TEST(a_request_whose_response_is_held_has_run_whatever_follows) {
  rig_start_granted();
  rig_send(&post);
  CHECK_STATUS(rig_respond(HELD), PRISEC_IDLE);
  CHECK_STATUS(rig_wait(1000), PRISEC_IDLE);
  CHECK(rig_respond(BLOCKED) == PRISEC_BLOCKED && rig.reply.may_have_run);
}

TEST(without_names_only_what_is_safe_or_repeatable_goes_out_again_after_a_restart) {
  prisec_request repeatable = {.method = PRISEC_POST, .path = "/", .repeatable = true};
  prisec_request* again[] = {&get, &repeatable};
  rig_start_granted();
  for (size_t i = 0; i < COUNT(again); i++) {
    rig_send(again[i]);
    CHECK_STATUS(rig_refuse(PRISEC_CODE(4, 1)), PRISEC_IDLE);
    rig_renew(&prisec_chacha20_poly1305);
    CHECK(rig_respond("44") == PRISEC_OK && rig.reply.request == again[i]);
  }
  rig_send(&post);
  CHECK_STATUS(rig_refuse(PRISEC_CODE(4, 0)), PRISEC_OUTCOME_UNKNOWN);
  CHECK(rig.reply.may_have_run && rig.reply.code == 0);
  rig_send(&post);
  rig_renew(&prisec_chacha20_poly1305);
  CHECK_STATUS(rig_deliver(peer_header(RST, 0, rig.last.id, hex(""))), PRISEC_OUTCOME_UNKNOWN);
}

TEST(an_unknown_key_is_tried_once_a_second_and_then_given_up) {
  rig_start();
  rig_send(&post);
  for (unsigned offers = 1; offers < 7; offers++) {
    CHECK_STATUS(rig_refuse(PRISEC_CODE(4, 1)), PRISEC_IDLE);
    CHECK(prisec_sleep_time(&rig.client) == 1000);
    CHECK(rig_wait(999) == PRISEC_IDLE && rig.requests == offers);
    CHECK(rig_wait(1) == PRISEC_IDLE && rig.requests == offers + 1);
  }
  CHECK(rig_refuse(PRISEC_CODE(4, 1)) == PRISEC_REJECTED && !rig.reply.may_have_run);
}

TEST(an_offer_over_the_rate_limit_is_made_again_after_max_age) {
  static const struct {
    const char* response;
    uint32_t seconds;
  } cases[] = {{TOO_MANY_FOR_5_SECONDS, 5},
               {"9d", 60},
               {"9d d0 01", 60},
               {"9d d1 01 00", 60},
               {"9d d1 01 01", 1},
               {"9d d4 01 00000007", 7},
               {"9d d2 01 0100", 255},
               {"9d d4 01 7fffffff", 255}};
  for (size_t i = 0; i < COUNT(cases); i++) {
    rig_start();
    rig_send(&post);
    CHECK_STATUS(rig_respond(cases[i].response), PRISEC_IDLE);
    CHECK(rig_wait(1000 * cases[i].seconds - 1) == PRISEC_IDLE && rig.requests == 1);
    CHECK(rig_wait(1) == PRISEC_IDLE && rig.requests == 2);
    CHECK_STATUS(rig_answer(&prisec_chacha20_poly1305, 3600, ""), PRISEC_IDLE);
    CHECK(rig_respond("44") == PRISEC_OK && rig.reply.request == &post);
  }
}

TEST(nothing_that_anyone_can_send_cuts_the_wait_for_a_rate_limit_short) {
  rig_start();
  rig_send(&post);
  const bytes throttled = rig_response(hex(TOO_MANY_FOR_5_SECONDS));
  CHECK_STATUS(rig_deliver(throttled), PRISEC_IDLE);
  CHECK_STATUS(rig_wait(2000), PRISEC_IDLE);
  CHECK_STATUS(rig_deliver(throttled), PRISEC_UNEXPECTED);
  CHECK_STATUS(rig_refuse(PRISEC_CODE(4, 1)), PRISEC_UNEXPECTED);
  CHECK(prisec_sleep_time(&rig.client) == 3000 && rig.requests == 1);
}

TEST(an_unprotected_4_29_is_no_rate_limit) {
  rig_start();
  rig_send(&post);
  CHECK_STATUS(rig_refuse(PRISEC_CODE(4, 29)), PRISEC_UNPROTECTED);
  CHECK_STATUS(rig_answer(&prisec_chacha20_poly1305, 3600, ""), PRISEC_IDLE);
}

TEST(a_rate_limit_that_never_lifts_ends_the_request) {
  rig_start();
  rig_send(&post);
  for (int i = 0; i < 6; i++) {
    CHECK_STATUS(rig_respond(TOO_MANY_FOR_5_SECONDS), PRISEC_IDLE);
    CHECK_STATUS(rig_wait(5000), PRISEC_IDLE);
  }
  CHECK(rig_respond(TOO_MANY_FOR_5_SECONDS) == PRISEC_NO_GRANT && !rig.reply.may_have_run);
}

TEST(a_request_over_the_rate_limit_goes_back_to_its_caller_and_the_grant_stays) {
  rig_start_granted();
  rig_send(&post);
  CHECK(rig_respond(TOO_MANY_FOR_5_SECONDS) == PRISEC_OK && rig.reply.code == PRISEC_CODE(4, 29));
  prisec_option max_age;
  CHECK(prisec_reply_option(&rig.reply, 14, &max_age));
  CHECK_BYTES(bytes_of(max_age.value, max_age.length), hex("05"));
  CHECK(rig_wait(5000) == PRISEC_IDLE && rig.requests == 1);
  rig_send(&post);
  CHECK(!rig_last_is_offer());
}

TEST(endless_challenges_end) {
  rig_start();
  rig_send(&post);
  for (int i = 0; i < 6; i++) {
    CHECK_STATUS(rig_respond(CHALLENGE), PRISEC_IDLE);
  }
  CHECK_STATUS(rig_respond(CHALLENGE), PRISEC_NO_GRANT);
}

TEST(a_grant_is_dropped_after_a_timeout) {
  for (int acknowledged = 0; acknowledged < 2; acknowledged++) {
    rig_start_granted();
    rig_send(&post);
    if (acknowledged) {
      CHECK_STATUS(rig_acknowledge(), PRISEC_IDLE);
    }
    CHECK(rig_stay_silent() == PRISEC_TIMEOUT && rig.reply.may_have_run);
    CHECK(prisec_granted_cipher(&rig.client) == NULL);
    rig_send(&post);
    CHECK(rig_last_is_offer());
  }
}

TEST(a_grant_is_dropped_before_its_lifetime_ends) {
  rig_start_granted();
  CHECK(prisec_sleep_time(&rig.client) == 3150000);
  CHECK(rig_wait(3149999) == PRISEC_IDLE && prisec_granted_cipher(&rig.client) != NULL);
  CHECK(rig_wait(1) == PRISEC_IDLE && prisec_granted_cipher(&rig.client) == NULL);
  CHECK_BYTES(bytes_of(&rig.client.keys, sizeof rig.client.keys),
              big_endian(0, sizeof rig.client.keys));
  CHECK(rig.requests == 0 && prisec_sleep_time(&rig.client) == PRISEC_NEVER);
}

TEST(any_lifetime_serves_one_request_and_fits_the_clock) {
  static const uint32_t lifetimes[] = {0, UINT32_MAX};
  for (size_t i = 0; i < COUNT(lifetimes); i++) {
    rig_start();
    rig_send(&post);
    CHECK_STATUS(rig_answer(&prisec_chacha20_poly1305, lifetimes[i], ""), PRISEC_IDLE);
    CHECK(!rig_last_is_offer() && rig_respond("44") == PRISEC_OK);
    CHECK(prisec_sleep_time(&rig.client) == (i == 0 ? 0 : 1835008000));
  }
}

TEST(a_grant_is_renewed_before_its_limit_of_messages) {
  rig_start_granted();
  rig.client.grant.next_sequence = (1 << 20) - 300;
  rig.now += 1000;
  for (rig_send(&post); !rig_last_is_offer(); rig_send(&post)) {
    CHECK(rig.last.sequence < 1 << 20);
    CHECK_STATUS(rig_respond("44"), PRISEC_OK);
  }
  CHECK(rig.requests > 1);
}

TEST(a_grant_with_a_short_tag_is_dropped_at_its_limit_of_failures) {
  rig_start();
  rig_send(&post);
  CHECK_STATUS(rig_answer(&prisec_aes_ccm_16_64_128, 3600, ""), PRISEC_IDLE);
  CHECK_STATUS(rig_respond("44"), PRISEC_OK);
  const bytes noise = hex("ff");
  for (int i = 0; i < 1 << 14; i++) {
    CHECK(prisec_granted_cipher(&rig.client) != NULL);
    CHECK_STATUS(rig_deliver(noise), PRISEC_MALFORMED);
  }
  CHECK(prisec_granted_cipher(&rig.client) == NULL);
}

TEST(after_a_move_nothing_goes_out_under_the_old_grant) {
  rig_start_granted();
  rig_send(&get);
  prisec_network_changed(&rig.client);
  CHECK_STATUS(rig_respond("45"), PRISEC_UNEXPECTED);
  rig_renew(&prisec_ascon_aead128);
  CHECK(rig.requests == 3 && rig_respond("45") == PRISEC_OK);

  rig_send(&post);
  prisec_network_changed(&rig.client);
  CHECK(rig_wait(3000) == PRISEC_OUTCOME_UNKNOWN && rig.requests == 4);

  rig_send(&post);
  prisec_network_changed(&rig.client);
  rig_renew(&prisec_chacha20_poly1305);
  CHECK_STATUS(rig_respond("44"), PRISEC_OK);
}
