// Ids only rise, so the highest is all that must be remembered. It is stored, twice, before the
// device acts. Later stages are stored once: if one is lost, the stage before it is still safe.
#include <string.h>

#include "../client/queue.h"
#include "../client/timer.h"
#include "../crypto/platform.h"
#include "../prisec_commands.h"
#include "../wire/coap.h"
#include "asking.h"
#include "journal.h"

// A stage is one of these, with a flag once the gateway has heard.
enum { NO_COMMAND, BEGUN, SUCCEEDED, FAILED, REPORTED = 0x80 };

enum { STOPPED, WAITING, ACTING, REPORTING };

enum { SLOT_SIZE = sizeof(prisec_commands_entry) + PRISEC_JOURNAL_OVERHEAD };
enum { ID_SIZE = 8, DEFAULT_MAX_AGE = 60 };

static const char resource[] = "/commands";
static const char failed_query[] PRISEC_FLASH = "?failed";

// What the gateway is told in place of a result.
static const char interrupted[] PRISEC_FLASH = "interrupted: may have acted";
static const char result_lost[] PRISEC_FLASH = "acted: result lost";
static const char out_of_order[] PRISEC_FLASH = "refused: out of order";
static const char too_large[] PRISEC_FLASH = "refused: too large";
static const char storage_failed[] PRISEC_FLASH = "refused: storage failed";

static prisec_journal journal_of(const prisec_commands* commands) {
  const size_t slots = commands->storage_size / SLOT_SIZE;
  const prisec_journal journal = {&commands->storage, 0,
                                  (uint8_t)(slots < UINT8_MAX ? slots : UINT8_MAX),
                                  sizeof(prisec_commands_entry)};
  return journal;
}

static prisec_status store_stage(prisec_commands* commands, uint8_t stage) {
  const prisec_journal journal = journal_of(commands);
  commands->state.entry.stage = stage;
  return prisec_journal_write(&journal, &commands->state.entry, 1);
}

static void address_report(prisec_commands* commands, bool succeeded) {
  prisec_writer out;
  prisec_writer_init(&out, (uint8_t*)commands->state.path, sizeof commands->state.path);
  prisec_put(&out, resource, sizeof resource - 1);
  prisec_put_byte(&out, '/');
  for (int i = 0; i < 2 * ID_SIZE; i++) {
    const uint8_t digit = (uint8_t)(commands->state.id[i / 2] >> (i % 2 == 0 ? 4 : 0) & 15);
    prisec_put_byte(&out, (uint8_t)(digit < 10 ? '0' + digit : 'a' - 10 + digit));
  }
  if (!succeeded) {
    prisec_put_flash(&out, failed_query);
  }
  prisec_put_byte(&out, 0);
  commands->state.activity = REPORTING;
  commands->state.setbacks = 0;
}

static prisec_status send_result(prisec_commands* commands, const void* result, size_t length,
                                 uint16_t format) {
  prisec_request* report = &commands->state.report;
  report->payload = result;
  report->payload_length = length;
  report->content_format = format;
  return prisec_send(commands->state.client, report);
}

static void send_note(prisec_commands* commands, const char* text) {
  uint8_t* note = commands->state.note;
  prisec_writer out;
  prisec_writer_init(&out, note, sizeof commands->state.note);
  prisec_put_flash(&out, text);
  send_result(commands, note, (size_t)(out.at - note), 0);
}

static void report_from_storage(prisec_commands* commands) {
  const uint8_t stage = commands->state.entry.stage & (REPORTED - 1);
  memcpy(commands->state.id, commands->state.entry.id, ID_SIZE);
  address_report(commands, stage == SUCCEEDED);
  send_note(commands, stage == BEGUN ? interrupted : result_lost);
}

prisec_status prisec_commands_start(prisec_client* client, prisec_commands* commands) {
  if (client->config == NULL) {
    return PRISEC_NOT_INITIALIZED;
  }
  prisec_request* watch = &commands->state.watch;
  if (*prisec_queue_link(client, watch) != NULL) {
    return PRISEC_ALREADY_QUEUED;
  }
  memset(&commands->state, 0, sizeof commands->state);
  if (commands->storage.read == NULL || commands->storage.write == NULL ||
      commands->storage_size < PRISEC_COMMANDS_MIN_STORAGE_SIZE) {
    return PRISEC_INVALID_ARGUMENT;
  }
  const prisec_journal journal = journal_of(commands);
  const prisec_status status = prisec_journal_read(&journal, &commands->state.entry);
  if (status != PRISEC_OK) {
    return status;
  }
  commands->state.client = client;
  commands->state.activity = WAITING;
  commands->state.report.method = PRISEC_POST;
  commands->state.report.path = commands->state.path;
  commands->state.report.repeatable = true;
  const uint8_t stage = commands->state.entry.stage;
  if (stage != NO_COMMAND && stage < REPORTED) {
    report_from_storage(commands);
  }
  // A command that is too long then comes as a first block, which can be refused. Whole, it would
  // be dropped unread, and hold up the commands behind it until it expired.
  commands->state.szx = prisec_block_szx(client, PRISEC_LARGEST_BLOCK);
  commands->state.block.number = PRISEC_OPTION_BLOCK2;
  commands->state.block.value = &commands->state.szx;
  commands->state.block.length = 1;
  watch->method = PRISEC_GET;
  watch->path = resource;
  watch->options = &commands->state.block;
  watch->option_count = 1;
  watch->observe = true;
  watch->refresh_seconds = commands->refresh_seconds;
  return prisec_send(client, watch);
}

static void look_again(prisec_commands* commands) {
  commands->state.missed = false;
  commands->state.watch.state.refresh.length = 0;
}

// A retransmitted request gets the reply that was kept for it, in which a command may have expired.
// Max-Age is rounded down, so it is given one second more.
static bool is_stale(const prisec_commands* commands, const prisec_reply* reply) {
  const uint32_t waited = prisec_now(commands->state.client) - commands->state.asked_at;
  return commands->state.asking && !reply->notification &&
         waited / PRISEC_SECOND > prisec_reply_number(reply, PRISEC_COAP_MAX_AGE, DEFAULT_MAX_AGE);
}

// Returns why the device may not act on the command in hand, or NULL once its id is stored.
static const char* begin(prisec_commands* commands, const prisec_reply* reply) {
  if ((prisec_reply_number(reply, PRISEC_OPTION_BLOCK2, 0) & ~(uint32_t)PRISEC_BLOCK_SZX) != 0) {
    return too_large;
  }
  prisec_commands_entry entry;
  memcpy(entry.id, commands->state.id, ID_SIZE);
  entry.stage = BEGUN;
  const prisec_journal journal = journal_of(commands);
  if (prisec_journal_write(&journal, &entry, 2) != PRISEC_OK) {
    return storage_failed;
  }
  commands->state.entry = entry;
  commands->state.activity = ACTING;
  return NULL;
}

static bool take_command(prisec_commands* commands, const prisec_reply* reply) {
  prisec_option etag;
  commands->state.none_open = !prisec_reply_option(reply, PRISEC_OPTION_ETAG, &etag);
  if (commands->state.none_open || etag.length != ID_SIZE) {
    return false;
  }
  if (commands->state.activity != WAITING) {
    commands->state.missed |= memcmp(etag.value, commands->state.id, ID_SIZE) != 0;
    return false;
  }
  if (is_stale(commands, reply)) {
    look_again(commands);
    return false;
  }
  memcpy(commands->state.id, etag.value, ID_SIZE);
  const prisec_commands_entry* entry = &commands->state.entry;
  const int order = entry->stage == NO_COMMAND ? 1 : memcmp(etag.value, entry->id, ID_SIZE);
  if (order == 0) {
    report_from_storage(commands);
    return false;
  }
  const char* refusal = order < 0 ? out_of_order : begin(commands, reply);
  if (refusal != NULL) {
    address_report(commands, false);
    send_note(commands, refusal);
  }
  return refusal == NULL;
}

static void take_receipt(prisec_commands* commands, prisec_status status,
                         const prisec_reply* reply) {
  prisec_request* report = &commands->state.report;
  const bool unsendable = status == PRISEC_TOO_LARGE || status == PRISEC_REQUEST_CHANGED ||
                          reply->code == PRISEC_CODE(4, 13);
  if (unsendable && report->payload != commands->state.note) {
    send_note(commands, result_lost);
    return;
  }
  if (status != PRISEC_OK || prisec_is_setback(status, reply)) {
    prisec_send(commands->state.client, report);
    prisec_hold_back(commands->state.client, report, reply, commands->state.setbacks++);
    return;
  }
  // Any other answer is final, such as the 4.04 for a command that the gateway has forgotten.
  const prisec_commands_entry* entry = &commands->state.entry;
  if (entry->stage != NO_COMMAND && entry->stage < REPORTED) {
    store_stage(commands, entry->stage | REPORTED);
  }
  commands->state.activity = WAITING;
  if (commands->state.missed) {
    look_again(commands);
  }
}

bool prisec_commands_take(prisec_commands* commands, prisec_status status,
                          const prisec_reply* reply) {
  if (commands->state.activity == STOPPED) {
    return false;
  }
  bool act = false;
  if (reply->request == &commands->state.report) {
    take_receipt(commands, status, reply);
  } else if (reply->request == &commands->state.watch) {
    commands->state.none_open = false;
    act = status == PRISEC_OK && reply->code == PRISEC_CODE(2, 5) && take_command(commands, reply);
  }
  const prisec_client* client = commands->state.client;
  if (!commands->state.asking) {
    commands->state.asked_at = prisec_now(client);
  }
  commands->state.asking = client->exchange.request == &commands->state.watch;
  return act;
}

prisec_status prisec_commands_finish(prisec_commands* commands, bool succeeded, const void* result,
                                     size_t length) {
  if (commands->state.activity != ACTING) {
    return PRISEC_INVALID_ARGUMENT;
  }
  const prisec_status stored = store_stage(commands, succeeded ? SUCCEEDED : FAILED);
  address_report(commands, succeeded);
  const prisec_status sent = send_result(commands, result, length, commands->result_format);
  if (sent != PRISEC_OK) {
    send_note(commands, result_lost);
  }
  return stored != PRISEC_OK ? stored : sent;
}

bool prisec_commands_are_done(const prisec_commands* commands) {
  return commands->state.activity == WAITING && commands->state.none_open;
}

void prisec_commands_stop(prisec_commands* commands) {
  if (commands->state.activity != STOPPED) {
    prisec_cancel(commands->state.client, &commands->state.watch);
    prisec_cancel(commands->state.client, &commands->state.report);
    commands->state.activity = STOPPED;
  }
}
