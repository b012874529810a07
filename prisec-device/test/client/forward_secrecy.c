// The library with PRISEC_FORWARD_SECRECY. Throughout, the keyed rig checks that keys are erased.
#include <string.h>

#include "client/offer.h"
#include "keyed_rig.h"
#include "page.h"

#define CHACHA (&prisec_chacha20_poly1305)
#define ALICE_PUBLIC_KEY "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a"

static prisec_request post;

static void send_post(void) {
  post = (prisec_request){
      .method = PRISEC_POST, .path = "/echo", .payload = "hi", .payload_length = 2};
  rig_send(&post);
}

static void start_offering(void) {
  keyed_start();
  send_post();
  CHECK(rig_last_is_offer() && keyed_client_holds(keyed.private_key));
}

static void grant_and_respond(void) {
  CHECK_STATUS(keyed_answer(CHACHA, 3600), PRISEC_IDLE);
  CHECK_STATUS(rig_respond("44"), PRISEC_OK);
  CHECK(prisec_is_forward_secret(&rig.client));
}

static void check_failed_closed(prisec_status status, prisec_status expected) {
  CHECK_STATUS(status, expected);
  CHECK(rig.reply.request == &post && !rig.reply.may_have_run);
  CHECK(rig.requests == 0 || rig_last_is_offer());
  CHECK(prisec_granted_cipher(&rig.client) == NULL && !prisec_is_forward_secret(&rig.client));
}

TEST(the_keyed_rig_follows_the_page) {
  const peer base = {CHACHA, hex("01"), page("base secret")};
  const peer grant = {CHACHA, hex("a1a2a3a4"), page("forward-secret grant secret")};
  const bytes payload = page("answer with a key");
  prisec_answer answer;
  CHECK(prisec_answer_parse(&answer, payload.at, payload.length));
  const bytes shared = keyed_x25519(page("device's private key"), bytes_of(answer.public_key, 32));
  CHECK_BYTES(shared, page("X25519 result"));
  CHECK_BYTES(peer_agreed_secret(&base, shared, page("offer with a key"), payload), grant.secret);
  sent_request request = peer_parse(page("forward-secret request"));
  peer_open(&grant, &request);
  CHECK_BYTES(request.plaintext, page("request plaintext"));
  CHECK_BYTES(peer_respond(&request, ACK, 1, NO_PARTIAL_IV, page("response plaintext")),
              page("forward-secret response"));
}

TEST(the_exchange_of_rfc_7748_gives_a_grant) {
  keyed_start();
  keyed.next_random = page("device's private key");
  send_post();
  CHECK_BYTES(keyed_offered_key(), hex(ALICE_PUBLIC_KEY));
  CHECK(!prisec_is_forward_secret(&rig.client));
  const bytes answer = page("answer with a key");
  const bytes secret =
      peer_agreed_secret(&rig.base, page("X25519 result"), rig_last_offer(), answer);
  rig.grant = (peer){CHACHA, hex("a1a2a3a4"), secret};
  CHECK_STATUS(rig_deliver(rig_response(join(hex("41 c1 3c ff"), answer))), PRISEC_IDLE);
  CHECK_BYTES(keyed.shared, page("X25519 result"));
  CHECK_BYTES(rig.last.plaintext, hex("02 b4'echo' 10 ff 'hi'"));
  CHECK(prisec_is_forward_secret(&rig.client) && !keyed_client_holds(secret));
  CHECK(keyed.draws == 1 && keyed.multiplications == 2);
}

TEST(a_key_adds_35_bytes_to_an_offer_and_none_to_a_request) {
  rig_start();
  send_post();
  const size_t offer = rig.last.datagram.length;
  CHECK_STATUS(rig_answer(CHACHA, 3600, ""), PRISEC_IDLE);
  const size_t request = rig.last.datagram.length;
  start_offering();
  CHECK(rig.last.datagram.length == offer + 35);
  CHECK_STATUS(keyed_answer(CHACHA, 3600), PRISEC_IDLE);
  CHECK(rig.last.datagram.length == request);
}

TEST(a_point_of_low_order_gives_no_grant_whoever_notices) {
  for (size_t i = 0; i < 2 * LOW_ORDER_POINTS; i++) {
    start_offering();
    keyed.x25519_gives_zeros = i % 2 == 0;
    const bytes point = keyed_low_order_point(i / 2);
    check_failed_closed(keyed_answer_with(CHACHA, 3600, point), PRISEC_NO_GRANT);
    CHECK_BYTES(keyed.shared, ((bytes){32, {0}}));
  }
}

TEST(a_key_of_another_length_gives_no_grant) {
  static const size_t lengths[] = {0, 31, 33};
  for (size_t i = 0; i < COUNT(lengths); i++) {
    start_offering();
    const bytes key = {lengths[i], {5}};
    check_failed_closed(keyed_answer_with(CHACHA, 3600, key), PRISEC_NO_GRANT);
  }
}

TEST(an_earlier_gateway_gives_an_ordinary_grant) {
  start_offering();
  CHECK_STATUS(rig_answer(CHACHA, 3600, ""), PRISEC_IDLE);
  CHECK_STATUS(rig_respond("44"), PRISEC_OK);
  CHECK(prisec_granted_cipher(&rig.client) == CHACHA && !prisec_is_forward_secret(&rig.client));
}

TEST(a_device_that_needs_forward_secrecy_sends_nothing_under_an_ordinary_grant) {
  keyed_start();
  rig.config.needs_forward_secrecy = true;
  send_post();
  check_failed_closed(rig_answer(CHACHA, 3600, ""), PRISEC_NO_FORWARD_SECRECY);
  rig.now += 1000;
  send_post();
  grant_and_respond();
}

TEST(a_board_without_the_functions_ignores_a_key_in_the_answer) {
  rig_start();
  send_post();
  CHECK_STATUS(rig_answer(CHACHA, 3600, "a1 01 5820" ALICE_PUBLIC_KEY), PRISEC_IDLE);
  CHECK_STATUS(rig_respond("44"), PRISEC_OK);
  CHECK(!prisec_is_forward_secret(&rig.client));
}

TEST(a_policy_that_demands_forward_secrecy_has_its_own_status) {
  rig_start();
  send_post();
  const bytes refusal = join(hex("83 c2 0101 ff"), page("forward secrecy needed"));
  check_failed_closed(rig_deliver(rig_response(refusal)), PRISEC_NO_FORWARD_SECRECY);
  start_offering();
  check_failed_closed(rig_respond("83 c2 0101 ff a1" SIGNAL_ENTRY "a3 0005 02190100 04f4"),
                      PRISEC_BELOW_FLOOR);
  char text[PRISEC_STATUS_TEXT_SIZE];
  CHECK(strstr(prisec_status_text(PRISEC_NO_FORWARD_SECRECY, text), "forward secrecy") != NULL);
  CHECK(strstr(prisec_status_text(PRISEC_RANDOM_FAILED, text), "randomness") != NULL);
}

TEST(half_a_configuration_is_refused) {
  for (int missing = 1; missing <= 3; missing++) {
    keyed_start();
    rig.config.secure_random = missing & 1 ? NULL : rig.config.secure_random;
    rig.config.x25519 = missing & 2 ? NULL : rig.config.x25519;
    rig.config.needs_forward_secrecy = missing == 3;
    CHECK_STATUS(rig_reset(), PRISEC_INVALID_ARGUMENT);
  }
}

TEST(a_failing_or_stuck_generator_sends_and_stores_nothing) {
  for (int fault = 0; fault < 3; fault++) {
    keyed_start();
    keyed.random_fails = fault == 0;
    keyed.next_random.length = fault == 0 ? 0 : 32;
    memset(keyed.next_random.at, fault == 1 ? 0 : 0xff, 32);
    const unsigned writes = eeprom_total_writes(&rig.memory);
    post = (prisec_request){.method = PRISEC_POST, .path = "/echo"};
    CHECK_STATUS(prisec_send(&rig.client, &post), PRISEC_OK);
    check_failed_closed(rig_poll(), PRISEC_RANDOM_FAILED);
    CHECK(rig.requests == 0 && eeprom_total_writes(&rig.memory) == writes);
    keyed.random_fails = false;
    keyed.next_random.length = 0;
    rig.now += 1000;
    send_post();
    grant_and_respond();
  }
}

TEST(a_failing_x25519_fails_the_request_at_either_call) {
  keyed_start();
  keyed.x25519_fails = true;
  post = (prisec_request){.method = PRISEC_POST, .path = "/echo"};
  CHECK_STATUS(prisec_send(&rig.client, &post), PRISEC_OK);
  check_failed_closed(rig_poll(), PRISEC_CIPHER_FAILED);
  CHECK(rig.requests == 0);
  start_offering();
  keyed.x25519_fails = true;
  check_failed_closed(keyed_answer(CHACHA, 3600), PRISEC_NO_GRANT);
}

TEST(a_generator_that_fails_in_a_recovery_leaves_the_request_in_doubt) {
  start_offering();
  rig.gives_names = true;
  CHECK_STATUS(keyed_answer(CHACHA, 3600), PRISEC_IDLE);
  keyed.random_fails = true;
  CHECK_STATUS(rig_refuse(PRISEC_CODE(4, 1)), PRISEC_IDLE);
  CHECK_STATUS(rig_wait(1000), PRISEC_RANDOM_FAILED);
  CHECK(rig.reply.may_have_run);
}

TEST(a_retransmission_repeats_the_same_bytes_until_the_timeout) {
  start_offering();
  const bytes first = rig.last.datagram;
  check_failed_closed(rig_stay_silent(), PRISEC_TIMEOUT);
  CHECK(rig.requests == 5 && keyed.draws == 1 && keyed.multiplications == 1);
  CHECK_BYTES(rig.last.datagram, first);
}

TEST(the_answer_to_a_challenge_keeps_the_key) {
  start_offering();
  const bytes key = keyed_offered_key();
  CHECK_STATUS(rig_respond(CHALLENGE), PRISEC_IDLE);
  CHECK(rig.requests == 2);
  CHECK_BYTES(keyed_offered_key(), key);
  grant_and_respond();
}

TEST(any_other_offer_has_a_new_key) {
  for (int cause = 0; cause < 5; cause++) {
    start_offering();
    const bytes key = keyed_offered_key();
    if (cause == 0) {
      CHECK_STATUS(rig_refuse(PRISEC_CODE(4, 1)), PRISEC_IDLE);
    } else if (cause == 1) {
      CHECK_STATUS(rig_respond(TOO_MANY_FOR_5_SECONDS), PRISEC_IDLE);
    } else if (cause == 2) {
      prisec_network_changed(&rig.client);
    } else if (cause == 3) {
      prisec_cancel(&rig.client, &post);
      CHECK_STATUS(prisec_send(&rig.client, &post), PRISEC_OK);
    } else {
      CHECK_STATUS(keyed_answer(CHACHA, 3600), PRISEC_IDLE);
      CHECK_STATUS(rig_respond(RENEW), PRISEC_IDLE);
    }
    CHECK(!keyed_client_holds(keyed.private_key));
    CHECK_STATUS(rig_wait(5000), PRISEC_IDLE);
    CHECK(!equal(keyed_offered_key(), key));
    grant_and_respond();
  }
}

TEST(a_late_answer_to_an_offer_whose_key_is_erased_is_dropped) {
  start_offering();
  CHECK_STATUS(rig_refuse(PRISEC_CODE(4, 1)), PRISEC_IDLE);
  const bytes answer = join(hex("41 c1 3c ff"), page("answer with a key"));
  CHECK_STATUS(rig_deliver(peer_respond(&rig.last, CON, 7, 0, answer)), PRISEC_UNEXPECTED);
  CHECK_STATUS(rig_wait(1000), PRISEC_IDLE);
  grant_and_respond();
}

TEST(a_failing_storage_erases_the_key_too) {
  start_offering();
  eeprom_erase(&rig.memory);
  check_failed_closed(keyed_answer(CHACHA, 3600), PRISEC_STORAGE_BLANK);
}

TEST(an_idle_client_wakes_to_erase_the_keys_of_a_grant_that_ends) {
  start_offering();
  grant_and_respond();
  const bytes own = bytes_of(rig.client.keys.sender_key, 32);
  const bytes gateways = bytes_of(rig.client.keys.recipient_key, 32);
  CHECK(keyed_client_holds(own) && keyed_client_holds(gateways));
  CHECK(prisec_sleep_time(&rig.client) <= 3600 * 1000);
  CHECK_STATUS(rig_wait(prisec_sleep_time(&rig.client)), PRISEC_IDLE);
  CHECK(!keyed_client_holds(own) && !keyed_client_holds(gateways));
  CHECK(!prisec_is_forward_secret(&rig.client));
}

static size_t least_buffer(void) {
  for (rig.config.buffer_size = PRISEC_MIN_BUFFER_SIZE; rig_reset() != PRISEC_OK;) {
    CHECK(++rig.config.buffer_size <= KEYED_BUFFER_SIZE);
  }
  return rig.config.buffer_size;
}

TEST(a_buffer_with_67_more_bytes_takes_the_longest_answer) {
  keyed_start();
  rig.config.profile = "a-profile-with-a-rather-long-name";
  const prisec_config with_keys = rig.config;
  rig.config.secure_random = NULL;
  rig.config.x25519 = NULL;
  const size_t without = least_buffer();
  rig.config = with_keys;
  CHECK(least_buffer() == without + 67);
  rig.gives_names = true;
  send_post();
  CHECK_STATUS(rig_respond(CHALLENGE), PRISEC_IDLE);
  CHECK_STATUS(keyed_answer(&prisec_ascon_aead128, UINT32_MAX), PRISEC_IDLE);
  CHECK(prisec_is_forward_secret(&rig.client));
}
