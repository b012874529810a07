#include "rig.h"

#define NOTIFICATION "45 60 ff 'news'"

static prisec_request inbox = {.method = PRISEC_GET, .path = "/inbox", .observe = true};
static prisec_request post = {.method = PRISEC_POST, .path = "/echo"};

static sent_request confirm_registration(void) {
  const sent_request registration = rig.last;
  CHECK(registration.outer_observe && registration.outer_code == PRISEC_FETCH);
  CHECK_STATUS(rig_respond("45 60 ff 'state'"), PRISEC_OK);
  CHECK(rig.reply.request == &inbox && !rig.reply.notification);
  return registration;
}

static sent_request start_observing(void) {
  rig_start_granted();
  rig_send(&inbox);
  CHECK_BYTES(rig.last.plaintext, hex("01 60 55'inbox'"));
  return confirm_registration();
}

TEST(notifications_arrive_in_order_and_once) {
  const sent_request registration = start_observing();
  static const uint64_t numbers[] = {40, 256, 1ULL << 31, 1ULL << 32, (1ULL << 40) - 1};
  for (size_t i = 0; i < COUNT(numbers); i++) {
    CHECK_STATUS(rig_notify(&registration, NON, numbers[i], NOTIFICATION), PRISEC_OK);
    CHECK(rig.reply.request == &inbox && rig.reply.notification);
    CHECK_BYTES(bytes_of(rig.reply.payload, rig.reply.payload_length), hex("'news'"));
    CHECK_STATUS(rig_notify(&registration, NON, numbers[i], NOTIFICATION), PRISEC_REPLAYED);
    CHECK_STATUS(rig_notify(&registration, NON, numbers[i] - 1, NOTIFICATION), PRISEC_REPLAYED);
    CHECK_STATUS(rig_notify(&registration, NON, NO_PARTIAL_IV, NOTIFICATION), PRISEC_REPLAYED);
  }
  CHECK(rig.empties == 0);
}

TEST(a_retransmitted_notification_is_acknowledged_again_and_a_forged_one_is_not) {
  const sent_request registration = start_observing();
  bytes notification = peer_respond(&registration, CON, 0x1234, 9, hex(NOTIFICATION));
  CHECK_STATUS(rig_deliver(notification), PRISEC_OK);
  CHECK_STATUS(rig_deliver(notification), PRISEC_REPLAYED);
  notification.at[notification.length - 1] ^= 1;
  CHECK_STATUS(rig_deliver(notification), PRISEC_FORGED);
  CHECK(rig.empties == 2);
  CHECK_BYTES(rig.last_empty, hex("60 00 1234"));
}

TEST(a_forged_high_number_does_not_hide_later_notifications) {
  const sent_request registration = start_observing();
  bytes forged = peer_respond(&registration, NON, 1, 9, hex(NOTIFICATION));
  forged.at[8] = 0xff;
  CHECK_STATUS(rig_deliver(forged), PRISEC_FORGED);
  CHECK_STATUS(rig_notify(&registration, NON, 9, NOTIFICATION), PRISEC_OK);
}

TEST(a_notification_may_overtake_the_first_response) {
  rig_start_granted();
  rig_send(&inbox);
  CHECK_STATUS(rig_notify(&rig.last, NON, 9, NOTIFICATION), PRISEC_OK);
  CHECK_STATUS(rig_respond("45 60 ff 'older'"), PRISEC_UNEXPECTED);
  CHECK(rig_wait(3000) == PRISEC_IDLE && rig.requests == 1);
}

TEST(a_notification_leaves_the_request_in_flight_as_it_was) {
  const sent_request registration = start_observing();
  rig_send(&post);
  const bytes first = rig.last.datagram;
  CHECK_STATUS(rig_notify(&registration, NON, 9, NOTIFICATION), PRISEC_OK);
  CHECK(rig_wait(3000) == PRISEC_IDLE && rig.requests == 3);
  CHECK_BYTES(rig.last.datagram, first);
  CHECK(rig_respond("44") == PRISEC_OK && rig.reply.request == &post);
}

TEST(an_observation_is_restored_under_each_new_grant) {
  const sent_request old = start_observing();
  CHECK_STATUS(rig_notify(&old, CON, 9, RENEW), PRISEC_IDLE);
  CHECK_BYTES(rig.last_empty, hex("60 00 7777"));
  rig_renew(&prisec_ascon_aead128);
  const sent_request second = confirm_registration();
  CHECK_STATUS(rig_notify(&old, CON, 10, NOTIFICATION), PRISEC_UNEXPECTED);
  CHECK_BYTES(rig.last_empty, hex("70 00 7777"));
  CHECK_STATUS(rig_notify(&second, NON, 5, NOTIFICATION), PRISEC_OK);

  rig_send(&post);
  CHECK_STATUS(rig_respond(RENEW), PRISEC_IDLE);
  rig_renew(&prisec_chacha20_poly1305);
  CHECK(rig_respond("44") == PRISEC_OK && rig_poll() == PRISEC_IDLE);
  confirm_registration();
}

TEST(a_renew_signal_lets_the_request_in_flight_finish) {
  const sent_request registration = start_observing();
  rig_send(&post);
  CHECK_STATUS(rig_notify(&registration, CON, 9, RENEW), PRISEC_IDLE);
  CHECK_STATUS(rig_notify(&registration, CON, 9, RENEW), PRISEC_REPLAYED);
  CHECK(rig_respond("44") == PRISEC_OK && rig.reply.request == &post);
  rig_renew(&prisec_ascon_aead128);
  confirm_registration();
}

TEST(a_quiet_observation_is_registered_again_with_its_token) {
  const sent_request first = start_observing();
  CHECK(prisec_sleep_time(&rig.client) == 60000);
  CHECK_STATUS(rig_wait(30000), PRISEC_IDLE);
  CHECK_STATUS(rig_notify(&first, NON, 9, NOTIFICATION), PRISEC_OK);
  CHECK(rig_wait(59999) == PRISEC_IDLE && rig.requests == 1);
  CHECK(rig_wait(1) == PRISEC_IDLE && rig.requests == 2);
  CHECK_STATUS(rig_respond(CHALLENGE), PRISEC_IDLE);
  CHECK_BYTES(confirm_registration().token, first.token);

  // That is how a device that only listens learns of a restart.
  CHECK_STATUS(rig_wait(60000), PRISEC_IDLE);
  CHECK_STATUS(rig_refuse(PRISEC_CODE(4, 1)), PRISEC_IDLE);
  rig_renew(&prisec_chacha20_poly1305);
  confirm_registration();
}

TEST(an_observation_that_was_ended_takes_no_more_until_it_is_registered_again) {
  static const char* const endings[] = {BLOCKED, "84", "84 60", "45 ff 'plain'"};
  for (size_t i = 0; i < COUNT(endings); i++) {
    const sent_request registration = start_observing();
    CHECK_STATUS(rig_notify(&registration, CON, 9, endings[i]),
                 i == 0 ? PRISEC_BLOCKED : PRISEC_OK);
    CHECK_STATUS(rig_notify(&registration, NON, 10, NOTIFICATION), PRISEC_REPLAYED);
    CHECK_STATUS(rig_wait(60000), PRISEC_IDLE);
    confirm_registration();
  }
}

TEST(a_registration_over_the_rate_limit_is_made_again_after_max_age) {
  rig_start_granted();
  rig_send(&inbox);
  CHECK(rig_respond(TOO_MANY_FOR_5_SECONDS) == PRISEC_OK && rig.reply.code == PRISEC_CODE(4, 29));
  CHECK(rig_wait(4999) == PRISEC_IDLE && rig.requests == 1);
  CHECK(rig_wait(1) == PRISEC_IDLE && rig.requests == 2);
  confirm_registration();
}

TEST(a_late_answer_to_an_offer_is_no_notification) {
  prisec_request slow = {
      .method = PRISEC_GET, .path = "/", .observe = true, .refresh_seconds = 900};
  rig_start();
  rig_send(&slow);
  CHECK(rig_stay_silent() == PRISEC_TIMEOUT && rig.reply.request == &slow);
  CHECK_STATUS(rig_notify(&rig.last, NON, 9, NOTIFICATION), PRISEC_UNEXPECTED);
}

TEST(a_cancelled_observation_resets_its_next_notification) {
  const sent_request registration = start_observing();
  prisec_cancel(&rig.client, &inbox);
  CHECK_STATUS(rig_notify(&registration, NON, 9, NOTIFICATION), PRISEC_UNEXPECTED);
  CHECK_BYTES(rig.last_empty, hex("70 00 7777"));
  CHECK(rig_wait(60000) == PRISEC_IDLE && rig.requests == 1);
}

TEST(an_observations_token_is_passed_over_when_message_ids_come_round) {
  const sent_request registration = start_observing();
  rig.client.next_message_id = registration.id;
  rig_send(&post);
  CHECK(!equal(rig.last.token, registration.token));
  CHECK(rig_respond("44") == PRISEC_OK && rig.reply.request == &post);
}
