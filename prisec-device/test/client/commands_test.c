#include <stdio.h>
#include <string.h>

#include "prisec_commands.h"
#include "rig.h"

enum { SLOT = 17, SLOTS = 5, STORAGE_SIZE = SLOT * SLOTS };

#define NONE_OPEN "45 60"
#define WATCH "01 60 58'commands' c1 02"
#define INTERRUPTED "'interrupted: may have acted'"
#define RESULT_LOST "'acted: result lost'"

// The top bit is set, and a lower byte falls as a higher one rises.
#define FIRST UINT64_C(0x7fabcdef012345ff)
#define SECOND UINT64_C(0x8000000000000000)

static eeprom memory;
static prisec_commands commands;
static sent_request registration;
static uint64_t notifications;

// Returns whether the device is to act.
static bool take(prisec_status status) {
  const bool act = prisec_commands_take(&commands, status, &rig.reply);
  if (!act) {
    CHECK(!prisec_commands_take(&commands, rig_poll(), &rig.reply));
  }
  return act;
}

static prisec_status boot(void) {
  rig_start_granted();
  eeprom_restore_power(&memory);
  notifications = 1000;
  commands = (prisec_commands){.storage = eeprom_storage(&memory), .storage_size = STORAGE_SIZE};
  const prisec_status status = prisec_commands_start(&rig.client, &commands);
  CHECK(!take(PRISEC_IDLE));
  return status;
}

// With a Max-Age of 30 seconds.
static bytes command(uint64_t id) {
  return join(join(hex("45 48"), big_endian(id, 8)), hex("20 81 1e ff 'unlock'"));
}

static bool answer_watch(bytes plaintext) {
  CHECK_BYTES(rig.last.plaintext, hex(WATCH));
  registration = rig.last;
  return take(rig_deliver(rig_response(plaintext)));
}

static bool notify(bytes plaintext) {
  return take(rig_deliver(peer_respond(&registration, NON, 1, ++notifications, plaintext)));
}

static void set_up(void) {
  eeprom_erase(&memory);
  CHECK_STATUS(boot(), PRISEC_OK);
  CHECK(!prisec_commands_are_done(&commands));
  CHECK(!answer_watch(hex(NONE_OPEN)) && prisec_commands_are_done(&commands));
}

static void finish(bool succeeded) {
  CHECK_STATUS(prisec_commands_finish(&commands, succeeded, "open", 4), PRISEC_OK);
  CHECK(!take(PRISEC_IDLE));
}

static void check_report(uint64_t id, bool succeeded, const char* result) {
  char plaintext[120];
  snprintf(plaintext, sizeof plaintext, "02 b8'commands' 0d03'%016llx' 10 %s ff %s",
           (unsigned long long)id, succeeded ? "" : "36'failed'", result);
  CHECK_BYTES(rig.last.plaintext, hex(plaintext));
}

static void accept_report(uint64_t id, bool succeeded, const char* result) {
  check_report(id, succeeded, result);
  CHECK(!take(rig_respond("44")));
}

static void carry_out(uint64_t id) {
  CHECK(notify(command(id)));
  CHECK_BYTES(bytes_of(rig.reply.payload, rig.reply.payload_length), hex("'unlock'"));
  finish(true);
  accept_report(id, true, "'open'");
}

TEST(commands_are_carried_out_and_reported_in_turn) {
  set_up();
  carry_out(FIRST);
  CHECK(notify(command(SECOND)));
  finish(false);
  CHECK(!notify(hex(NONE_OPEN)) && !prisec_commands_are_done(&commands));
  accept_report(SECOND, false, "'open'");
  CHECK(prisec_commands_are_done(&commands) && prisec_sleep_time(&rig.client) == 60000);
  CHECK_STATUS(prisec_commands_finish(&commands, true, "", 0), PRISEC_INVALID_ARGUMENT);
}

TEST(a_command_that_comes_again_is_only_reported_again) {
  set_up();
  CHECK(notify(command(FIRST)));
  CHECK(!notify(command(FIRST)));
  finish(true);
  CHECK(!notify(command(FIRST)));
  accept_report(FIRST, true, "'open'");
  CHECK(prisec_sleep_time(&rig.client) == 60000);
  const unsigned writes = eeprom_total_writes(&memory);
  CHECK_STATUS(boot(), PRISEC_OK);
  CHECK(!answer_watch(command(FIRST)));
  accept_report(FIRST, true, RESULT_LOST);
  CHECK(!notify(command(FIRST - 1)));
  accept_report(FIRST - 1, false, "'refused: out of order'");
  CHECK(eeprom_total_writes(&memory) == writes);
  carry_out(SECOND);
}

TEST(a_command_that_comes_while_another_is_in_hand_is_fetched_afterwards) {
  set_up();
  CHECK(notify(command(FIRST)));
  CHECK(!notify(command(SECOND)));
  finish(true);
  accept_report(FIRST, true, "'open'");
  CHECK(answer_watch(command(SECOND)));
}

TEST(a_commands_report_is_repeated_until_the_gateway_has_heard) {
  set_up();
  CHECK(notify(command(FIRST)));
  finish(true);
  static const char* const setbacks[] = {"a3", BLOCKED, "9d"};
  for (size_t i = 0; i < COUNT(setbacks); i++) {
    CHECK(!take(rig_respond(setbacks[i])) && prisec_sleep_time(&rig.client) == 1000U << i);
    const unsigned requests = rig.requests;
    CHECK(!take(rig_wait(1000U << i)) && rig.requests == requests + 1);
    check_report(FIRST, true, "'open'");
  }
  CHECK(!take(rig_stay_silent()));
  rig_answer(&prisec_chacha20_poly1305, 3600, "");
  CHECK(!answer_watch(command(FIRST)));
  CHECK(!take(rig_wait(8000)));
  check_report(FIRST, true, "'open'");
  CHECK(!take(rig_respond("84")));
  carry_out(SECOND);
}

TEST(a_reset_reports_what_became_of_the_command_in_hand) {
  for (int stage = 0; stage < 3; stage++) {
    set_up();
    CHECK(notify(command(FIRST)));
    if (stage > 0) {
      finish(stage == 1);
    }
    CHECK_STATUS(boot(), PRISEC_OK);
    accept_report(FIRST, stage == 1, stage == 0 ? INTERRUPTED : RESULT_LOST);
    CHECK(!answer_watch(command(FIRST)));
    accept_report(FIRST, stage == 1, stage == 0 ? INTERRUPTED : RESULT_LOST);
  }
}

// The gateway hears no report, and offers the command at every turn.
static unsigned offer_after_a_reset(uint64_t id, long bytes_until_power_loss) {
  CHECK_STATUS(boot(), PRISEC_OK);
  memory.bytes_until_power_loss = bytes_until_power_loss;
  memory.tear = (tear)((bytes_until_power_loss + TEARS) % TEARS);
  if (!rig.last.outer_observe) {
    CHECK(!take(rig_respond("44")));
  }
  if (!answer_watch(command(id))) {
    return 0;
  }
  CHECK(!memory.power_lost);
  prisec_commands_finish(&commands, true, "", 0);
  return 1;
}

TEST(no_two_power_losses_make_a_command_run_twice) {
  set_up();
  carry_out(FIRST - 1);
  carry_out(FIRST);
  const eeprom before = memory;
  for (long first = 0; first <= 3 * SLOT; first++) {
    for (long second = first % 7; second <= 3 * SLOT; second += 7) {
      memory = before;
      unsigned runs = offer_after_a_reset(SECOND, first);
      CHECK(runs == (first >= 2 * SLOT ? 1U : 0U));
      runs += offer_after_a_reset(SECOND, second);
      runs += offer_after_a_reset(SECOND, -1);
      CHECK(runs <= 1);
    }
    CHECK(offer_after_a_reset(SECOND + 1, -1) == 1);
  }
}

TEST(commands_outlast_one_damaged_slot_and_stop_at_two) {
  for (size_t at = 0; at < STORAGE_SIZE; at += 2) {
    set_up();
    carry_out(FIRST);
    CHECK(notify(command(SECOND)));
    memory.cells[at] ^= 1;
    const eeprom damaged = memory;
    CHECK(offer_after_a_reset(SECOND, -1) == 0);
    memory = damaged;
    memory.cells[(at + SLOT) % STORAGE_SIZE] ^= 1;
    CHECK_STATUS(boot(), PRISEC_STORAGE_CORRUPT);
    CHECK(rig.requests == 0);
  }
}

TEST(commands_wear_their_storage_evenly) {
  set_up();
  for (uint64_t id = 1; id <= 2 * SLOTS; id++) {
    carry_out(id);
  }
  for (size_t at = 0; at < EEPROM_SIZE; at++) {
    CHECK(memory.writes[at] == (at < STORAGE_SIZE ? 8U : 0U));
  }
}

TEST(a_command_is_refused_if_its_id_cannot_be_stored_or_it_does_not_fit) {
  set_up();
  memory.worn_out = true;
  CHECK(!notify(command(FIRST)));
  accept_report(FIRST, false, "'refused: storage failed'");
  memory.worn_out = false;
  CHECK(!notify(hex("45 48 8000000000000000 20 d1 04 08 ff 'sixteen bytes...'")));
  accept_report(SECOND, false, "'refused: too large'");
  CHECK(notify(hex("45 48 8000000000000001 20 d1 04 02 ff 'a whole one'")));
}

TEST(a_result_that_cannot_be_sent_does_not_hold_up_its_command) {
  static const uint8_t long_result[100];
  set_up();
  CHECK(notify(command(1)));
  CHECK_STATUS(prisec_commands_finish(&commands, true, long_result, sizeof long_result), PRISEC_OK);
  CHECK(!take(rig_poll()));
  accept_report(1, true, RESULT_LOST);
  CHECK(notify(command(2)));
  CHECK_STATUS(prisec_commands_finish(&commands, true, rig.reply.payload, 6),
               PRISEC_INVALID_ARGUMENT);
  CHECK(!take(rig_poll()));
  accept_report(2, true, RESULT_LOST);
  CHECK(notify(command(3)));
  finish(false);
  CHECK(!take(rig_respond("8d")));
  accept_report(3, false, RESULT_LOST);
}

TEST(a_command_that_may_have_expired_on_its_way_is_asked_for_again) {
  for (uint32_t delay = 30999; delay <= 31000; delay++) {
    eeprom_erase(&memory);
    CHECK_STATUS(boot(), PRISEC_OK);
    CHECK(!take(rig_wait(delay)));
    CHECK(delay < 31000 || !answer_watch(command(FIRST)));
    CHECK(answer_watch(command(FIRST)));
  }
}

TEST(only_a_content_with_an_id_is_a_command) {
  static const char* const others[] = {"45 60 ff 'unlock'", "45 47 'seven..' 20 ff 'unlock'",
                                       "43 48 'eight...' 20", "84 48 'eight...'", BLOCKED};
  for (size_t i = 0; i < COUNT(others); i++) {
    set_up();
    CHECK(!notify(hex(others[i])) && eeprom_total_writes(&memory) == 0 && rig.requests == 1);
  }
}

TEST(commands_refuse_wrong_settings_and_can_be_stopped) {
  set_up();
  CHECK_STATUS(prisec_commands_start(&rig.client, &commands), PRISEC_ALREADY_QUEUED);
  CHECK(notify(command(FIRST)));
  finish(true);
  prisec_commands_stop(&commands);
  CHECK(rig.client.queue == NULL);
  commands.storage_size = PRISEC_COMMANDS_MIN_STORAGE_SIZE - 1;
  CHECK_STATUS(prisec_commands_start(&rig.client, &commands), PRISEC_INVALID_ARGUMENT);
  commands.storage_size = STORAGE_SIZE;
  memory.unreadable = true;
  CHECK_STATUS(prisec_commands_start(&rig.client, &commands), PRISEC_STORAGE_FAILED);
  prisec_client blank = {0};
  CHECK_STATUS(prisec_commands_start(&blank, &commands), PRISEC_NOT_INITIALIZED);
}
