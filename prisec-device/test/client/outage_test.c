// An observer whose gateway goes away.
#include "rig.h"

enum { DEVICES = 40 };

static prisec_request inbox = {
    .method = PRISEC_GET, .path = "/inbox", .observe = true, .refresh_seconds = 900};
static prisec_request post = {.method = PRISEC_POST, .path = "/echo"};

static sent_request confirm_registration(void) {
  CHECK(rig.last.outer_observe);
  CHECK(rig_respond("45 60") == PRISEC_OK && rig.reply.request->observe);
  return rig.last;
}

static uint16_t same_on_every_board(void* user) {
  (void)user;
  return 7;
}

// Devices differ only in the message id that their secret gives them.
static sent_request start_observing(unsigned device) {
  rig_start_named();
  rig.config.random = same_on_every_board;
  rig.client.next_message_id = (uint16_t)(rig.client.next_message_id + 1237 * device);
  rig.now += 10000;
  rig_send(&inbox);
  return confirm_registration();
}

static void announce_stop(const sent_request* registration) {
  const unsigned requests = rig.requests;
  CHECK_STATUS(rig_notify(registration, NON, 99, RENEW), PRISEC_IDLE);
  CHECK(rig.requests == requests && rig.empties == 0);
}

// The milliseconds until the client next sends something.
static uint32_t next_attempt(void) {
  const uint32_t start = rig.now;
  const unsigned requests = rig.requests;
  for (int polls = 0; rig.requests == requests; polls++) {
    CHECK(polls < 5);
    rig_wait(prisec_sleep_time(&rig.client));
  }
  return rig.now - start;
}

static void stay_away(uint32_t milliseconds) {
  for (uint32_t away = 0; away < milliseconds;) {
    away += next_attempt();
  }
}

static void come_back(void) {
  CHECK_STATUS(rig_respond(CHALLENGE), PRISEC_IDLE);
  CHECK(prisec_sleep_time(&rig.client) < 3000);
  CHECK_STATUS(rig_answer(&prisec_chacha20_poly1305, 3600, ""), PRISEC_IDLE);
}

TEST(an_observer_that_is_told_of_a_stop_tries_often_at_first_and_then_about_once_a_minute) {
  for (unsigned device = 0; device < DEVICES; device++) {
    const sent_request registration = start_observing(device);
    announce_stop(&registration);
    uint32_t away = next_attempt();
    CHECK(away >= 1000 && away <= 3000);
    while (away < 1000000) {
      const uint32_t interval = next_attempt();
      CHECK(interval >= (away < 150000 ? 3000 : 30000));
      CHECK(interval <= (away < 30000 ? 6000 : 60000));
      away += interval;
    }
    come_back();
    confirm_registration();
    CHECK(prisec_sleep_time(&rig.client) == 900000);
  }
}

TEST(a_fleet_does_not_return_all_at_once) {
  static const uint32_t outages[][2] = {{0, 500}, {8000, 1000}, {600000, 5000}};
  for (size_t i = 0; i < COUNT(outages); i++) {
    unsigned returns[16] = {0};
    for (unsigned device = 0; device < DEVICES; device++) {
      const sent_request registration = start_observing(device);
      announce_stop(&registration);
      const uint32_t back_at = rig.now + outages[i][0];
      stay_away(outages[i][0] + 1);
      CHECK(++returns[(rig.now - back_at) / outages[i][1]] < DEVICES / 2);
    }
  }
}

TEST(an_observer_that_was_told_nothing_keeps_trying_after_a_timeout) {
  start_observing(0);
  CHECK(rig_stay_silent() == PRISEC_TIMEOUT && rig.reply.request == &inbox);
  CHECK(next_attempt() == 0 && rig_last_is_offer());
  for (int attempts = 0; attempts < 200; attempts++) {
    const uint32_t interval = next_attempt();
    CHECK(interval >= (attempts < 20 ? 3000 : 30000) && interval <= 60000);
  }
  come_back();
  confirm_registration();
}

TEST(a_second_observation_waits_with_the_first_and_returns_with_it) {
  prisec_request other = inbox;
  const sent_request registration = start_observing(0);
  rig_send(&other);
  confirm_registration();
  announce_stop(&registration);
  CHECK(next_attempt() >= 1000);
  stay_away(200000);
  come_back();
  confirm_registration();
  const prisec_request* first = rig.reply.request;
  CHECK(next_attempt() == 0);
  confirm_registration();
  CHECK(rig.reply.request != first);
}

TEST(a_request_does_not_hold_an_observer_back_nor_give_up_sooner) {
  const sent_request registration = start_observing(0);
  rig_send(&post);
  announce_stop(&registration);
  const uint32_t start = rig.now;
  while (rig.now - start < 30000) {
    CHECK(next_attempt() <= 6000);
  }
  CHECK(rig_stay_silent() == PRISEC_TIMEOUT && rig.reply.request == &post);
  CHECK(rig.now - start >= 58000 && rig.now - start <= 93000);
}

TEST(a_new_request_does_not_wait_out_an_observers_interval) {
  const sent_request registration = start_observing(0);
  announce_stop(&registration);
  stay_away(600000);
  CHECK_STATUS(prisec_send(&rig.client, &post), PRISEC_OK);
  CHECK(next_attempt() <= 2000);
}

TEST(an_observer_backs_off_from_a_gateway_that_is_back_but_gives_no_grant) {
  const sent_request registration = start_observing(0);
  announce_stop(&registration);
  next_attempt();
  for (int attempts = 0; attempts < 30; attempts++) {
    CHECK_STATUS(rig_respond("a3"), PRISEC_NO_GRANT);
    const uint32_t interval = next_attempt();
    CHECK(interval >= (attempts < 20 ? 3000 : 30000) && interval <= (attempts < 5 ? 6000 : 60000));
  }
}

TEST(the_usual_pace_returns_with_a_grant_and_holds_for_a_device_that_observes_nothing) {
  const sent_request registration = start_observing(0);
  announce_stop(&registration);
  next_attempt();
  come_back();
  prisec_cancel(&rig.client, &inbox);
  for (int round = 0; round < 2; round++) {
    rig.requests = 0;
    rig_send(&post);
    CHECK(rig_stay_silent() == PRISEC_TIMEOUT && rig.requests == 5);
  }
}
