#include <string.h>

#include "prisec_download.h"
#include "rig.h"
#include "wire/coap.h"

enum { BLOCK = 64, CHECKPOINT = 1024, ROOM = 4000, BLOCK2 = 23 };

// Each version's bytes differ from every other's at each offset.
static struct {
  uint8_t version;
  uint32_t size;
  uint8_t largest_szx;
} file;

static eeprom progress;
static uint8_t flash[ROOM];
static unsigned blocks_written;
static bool flash_fails;
static prisec_download download;

static uint8_t byte_at(uint32_t offset) { return (uint8_t)(offset + offset / 251 + file.version); }

static bool write_flash(void* user, uint32_t offset, const uint8_t* data, size_t length) {
  CHECK(user == flash && offset + length <= download.max_size && !progress.power_lost);
  memcpy(flash + offset, data, length);
  blocks_written++;
  return !flash_fails;
}

static void prepare(void) {
  download = (prisec_download){.path = "/fw",
                               .write = write_flash,
                               .progress = eeprom_storage(&progress),
                               .max_size = ROOM,
                               .user = flash,
                               .checkpoint_bytes = CHECKPOINT};
}

static void start(void) {
  blocks_written = 0;
  CHECK_STATUS(prisec_download_start(&rig.client, &download), PRISEC_OK);
  CHECK_STATUS(rig_poll(), PRISEC_IDLE);
}

static void set_up(uint32_t size) {
  rig_start_granted();
  eeprom_erase(&progress);
  memset(flash, 0, sizeof flash);
  flash_fails = false;
  file.version = 1;
  file.size = size;
  file.largest_szx = 6;
  prepare();
}

static void begin(uint32_t size) {
  set_up(size);
  start();
}

// A new client too, so that the rig's ledger of nonces does not fill.
static void reset(void) {
  rig_start_granted();
  eeprom_restore_power(&progress);
  prepare();
}

static uint32_t asked_block(void) {
  prisec_coap_body body;
  prisec_coap_options option;
  CHECK(prisec_coap_parse_body(&body, rig.last.plaintext.at + 1, rig.last.plaintext.length - 1));
  CHECK(prisec_coap_find(&option, &body, BLOCK2));
  prisec_reader in = {option.value, option.length, false};
  return prisec_take_number(&in, (uint8_t)option.length);
}

static uint32_t asked_offset(void) { return (asked_block() >> 4) * (16U << (asked_block() & 7)); }

static prisec_download_result take(prisec_status status) {
  const prisec_download_result result = prisec_download_take(&download, status, &rig.reply);
  const unsigned requests = rig.requests;
  CHECK_STATUS(rig_poll(), PRISEC_IDLE);
  CHECK(result == PRISEC_DOWNLOAD_NO_NEWS || rig.requests == requests);
  return result;
}

static prisec_download_result answer(const char* plaintext) { return take(rig_respond(plaintext)); }

// As the gateway does, with the longest options.
static prisec_download_result serve_block(void) {
  const uint32_t offset = asked_offset();
  if (offset >= file.size) {
    return answer("82");
  }
  const uint32_t szx =
      (asked_block() & 7) < file.largest_szx ? asked_block() & 7 : file.largest_szx;
  const uint32_t full = 16U << szx;
  const bool more = offset + full < file.size;
  bytes reply = join(hex("45 48"), big_endian(file.version, 8));
  reply = join(reply, hex("82 2d16 24 01000000 93"));
  reply = join(reply, big_endian(offset / full << 4 | (more ? 8U : 0U) | szx, 3));
  reply = join(join(join(reply, hex("54")), big_endian(file.size, 4)), hex("ff"));
  for (uint32_t at = offset; at < offset + full && at < file.size; at++) {
    reply.at[reply.length++] = byte_at(at);
  }
  return take(rig_deliver(rig_response(reply)));
}

static void serve_up_to(uint32_t offset) {
  while (asked_offset() < offset) {
    CHECK(serve_block() == PRISEC_DOWNLOAD_NO_NEWS);
  }
}

static prisec_download_result serve_the_rest(void) {
  prisec_download_result result = PRISEC_DOWNLOAD_NO_NEWS;
  for (int blocks = 0; result == PRISEC_DOWNLOAD_NO_NEWS; blocks++) {
    CHECK(blocks < 500);
    result = serve_block();
  }
  return result;
}

static void check_flash(void) {
  CHECK(download.offset == file.size && download.size == file.size);
  for (uint32_t at = 0; at < file.size; at++) {
    CHECK(flash[at] == byte_at(at));
  }
}

static void finish(void) {
  CHECK(serve_the_rest() == PRISEC_DOWNLOAD_COMPLETE);
  check_flash();
}

TEST(a_download_of_any_size_arrives_in_blocks_that_fit_the_buffer) {
  static const uint32_t sizes[] = {1, BLOCK, BLOCK + 1, CHECKPOINT, CHECKPOINT + 1, ROOM};
  for (size_t i = 0; i < COUNT(sizes); i++) {
    begin(sizes[i]);
    CHECK_BYTES(rig.last.plaintext, hex("01 b2'fw' c1 02"));
    finish();
    CHECK(blocks_written == (sizes[i] + BLOCK - 1) / BLOCK);
    CHECK(progress.writes[PRISEC_DOWNLOAD_STORAGE_SIZE] == 0);
  }
}

TEST(a_short_download_needs_no_etag_and_no_block_option) {
  begin(0);
  CHECK(answer("45 ff 'twenty bytes of text'") == PRISEC_DOWNLOAD_COMPLETE && download.size == 20);
  start();
  CHECK(answer("45 ff 'TWENTY BYTES OF TEXT'") == PRISEC_DOWNLOAD_COMPLETE && flash[0] == 'T');
  start();
  CHECK(answer("45") == PRISEC_DOWNLOAD_COMPLETE && download.size == 0);
}

TEST(a_download_resumes_at_its_checkpoint_in_any_block_size) {
  begin(3000);
  serve_up_to(2 * CHECKPOINT + 3 * BLOCK);
  reset();
  download.max_block_size = 63;
  start();
  CHECK(asked_offset() == 2 * CHECKPOINT && (asked_block() & 7) == 1 && download.size == 3000);
  file.largest_szx = 0;
  finish();
  CHECK(blocks_written == (3000 - 2 * CHECKPOINT + 15) / 16);
}

TEST(a_complete_download_is_fetched_again_only_if_it_has_changed_or_is_forgotten) {
  begin(1500);
  finish();
  reset();
  const unsigned writes = eeprom_total_writes(&progress);
  start();
  CHECK(serve_block() == PRISEC_DOWNLOAD_UNCHANGED);
  CHECK(blocks_written == 0 && eeprom_total_writes(&progress) == writes);
  check_flash();
  file.version++;
  start();
  finish();
  download.afresh = true;
  start();
  prisec_download_stop(&download);
  download.afresh = false;
  start();
  finish();
}

TEST(a_download_starts_over_when_the_file_changes) {
  static const uint32_t sizes[] = {3000, 3500, 100};
  for (size_t i = 0; i < 2 * COUNT(sizes); i++) {
    begin(3000);
    serve_up_to(CHECKPOINT + BLOCK);
    if (i % 2 == 0) {
      reset();
      start();
    }
    file.version++;
    file.size = sizes[i / 2];
    finish();
  }
}

TEST(a_download_goes_by_the_size_and_the_path_as_well_as_the_etag) {
  begin(3000);
  serve_up_to(CHECKPOINT);
  file.size++;
  CHECK(serve_block() == PRISEC_DOWNLOAD_NO_NEWS && asked_offset() == 0);
  serve_up_to(CHECKPOINT);
  reset();
  download.path = "/other";
  start();
  CHECK(asked_offset() == 0);
  finish();
}

TEST(a_download_gives_up_on_a_file_that_keeps_changing) {
  begin(3000);
  for (int change = 1; change <= 4; change++) {
    serve_up_to(BLOCK);
    file.version++;
    CHECK(serve_block() == (change < 4 ? PRISEC_DOWNLOAD_NO_NEWS : PRISEC_DOWNLOAD_UNSTABLE));
  }
}

// Version 2 overwrites some of version 1, and then either may be the one that is served.
TEST(no_power_loss_makes_a_download_join_two_versions) {
  begin(CHECKPOINT + 1);
  serve_up_to(CHECKPOINT);
  const eeprom at_checkpoint = progress;
  bool lost = true;
  for (long byte = 0; lost; byte++) {
    for (uint8_t served = 1; served <= 2; served++) {
      set_up(CHECKPOINT + 1);
      for (uint32_t at = 0; at < CHECKPOINT; at++) {
        flash[at] = byte_at(at);
      }
      progress = at_checkpoint;
      progress.bytes_until_power_loss = byte;
      progress.tear = (tear)(byte % TEARS);
      file.version = 2;
      start();
      const prisec_download_result result = serve_the_rest();
      lost = progress.power_lost;
      CHECK(result == (lost ? PRISEC_DOWNLOAD_NOT_STORED : PRISEC_DOWNLOAD_COMPLETE));
      reset();
      file.version = served;
      start();
      const prisec_download_result again = serve_the_rest();
      CHECK(again == PRISEC_DOWNLOAD_COMPLETE || again == PRISEC_DOWNLOAD_UNCHANGED);
      check_flash();
    }
  }
}

TEST(damaged_progress_costs_a_download_nothing_but_time) {
  for (size_t at = 0; at <= PRISEC_DOWNLOAD_STORAGE_SIZE; at++) {
    begin(CHECKPOINT + 100);
    serve_up_to(CHECKPOINT);
    reset();
    const bool all = at == PRISEC_DOWNLOAD_STORAGE_SIZE;
    for (size_t cell = all ? 0 : at; cell <= at; cell++) {
      progress.cells[cell] ^= 4;
    }
    start();
    CHECK(asked_offset() == (all ? 0 : CHECKPOINT));
    finish();
  }
}

TEST(a_download_waits_out_setbacks_and_lets_other_requests_pass) {
  begin(300);
  serve_up_to(BLOCK);
  CHECK(answer(TOO_MANY_FOR_5_SECONDS) == PRISEC_DOWNLOAD_NO_NEWS);
  CHECK(prisec_sleep_time(&rig.client) == 5000);
  prisec_request other = {.method = PRISEC_GET, .path = "/other"};
  rig_send(&other);
  CHECK(answer("84") == PRISEC_DOWNLOAD_NO_NEWS && prisec_sleep_time(&rig.client) == 5000);
  rig_wait(5000);
  CHECK(take(rig_stay_silent()) == PRISEC_DOWNLOAD_NO_NEWS);
  rig_wait(2000);
  rig_answer(&prisec_chacha20_poly1305, 3600, "");
  CHECK(asked_offset() == BLOCK && serve_block() == PRISEC_DOWNLOAD_NO_NEWS);
  for (unsigned setback = 0; setback < 7; setback++) {
    CHECK(answer("a2") == PRISEC_DOWNLOAD_NO_NEWS);
    CHECK(prisec_sleep_time(&rig.client) == 1000U << setback);
    rig_wait(1000U << setback);
  }
  CHECK(answer("a2") == PRISEC_DOWNLOAD_FAILED);
}

TEST(a_download_ends_at_a_refusal) {
  static const char* const refusals[] = {"84", "82", "43", BLOCKED};
  for (size_t i = 0; i < COUNT(refusals); i++) {
    begin(300);
    CHECK(answer(refusals[i]) == PRISEC_DOWNLOAD_FAILED && blocks_written == 0);
  }
}

#define SIXTEEN " ff 'sixteen bytes...'"

TEST(a_download_writes_no_block_that_does_not_fit_its_place) {
  static const char* const blocks[] = {
      "45 d1 0a 08" SIXTEEN,                 // no ETag
      "45 49 'nine long' d1 06 08" SIXTEEN,  // too long an ETag
      "45 41 01 d1 06 18" SIXTEEN,           // the second block
      "45 41 01 d1 06 09" SIXTEEN,           // short, with more to come
      "45 41 01 d1 06 03" SIXTEEN,           // of a larger size than was asked for
      "45 41 01 d5 06 0000000008" SIXTEEN,   // too long a number
      "45 41 01 d1 06 08 51 10" SIXTEEN,     // more than Size2
      "45 41 01 d1 06 00 51 11" SIXTEEN};    // less
  for (size_t i = 0; i < COUNT(blocks); i++) {
    begin(0);
    CHECK(answer(blocks[i]) == PRISEC_DOWNLOAD_BAD_BLOCK && blocks_written == 0);
  }
}

TEST(a_download_stays_within_its_room) {
  begin(ROOM + 1);
  CHECK(serve_block() == PRISEC_DOWNLOAD_TOO_LARGE && blocks_written == 0);
  download.max_size = 31;
  start();
  CHECK(answer("45 41 01 d1 06 08" SIXTEEN) == PRISEC_DOWNLOAD_NO_NEWS);
  CHECK(answer("45 41 01 d1 06 10" SIXTEEN) == PRISEC_DOWNLOAD_TOO_LARGE && blocks_written == 1);
}

TEST(a_download_claims_nothing_that_was_not_stored) {
  begin(3000);
  serve_up_to(2 * CHECKPOINT - BLOCK);
  flash_fails = true;
  CHECK(serve_block() == PRISEC_DOWNLOAD_NOT_STORED);
  start();
  CHECK(asked_offset() == CHECKPOINT);

  set_up(3000);
  progress.worn_out = true;
  start();
  CHECK(serve_block() == PRISEC_DOWNLOAD_NOT_STORED && blocks_written == 0);
  progress.unreadable = true;
  CHECK_STATUS(prisec_download_start(&rig.client, &download), PRISEC_STORAGE_FAILED);
}

TEST(a_download_refuses_wrong_settings) {
  set_up(100);
  download.checkpoint_bytes = 512;
  CHECK_STATUS(prisec_download_start(&rig.client, &download), PRISEC_INVALID_ARGUMENT);
  prepare();
  download.max_block_size = 15;
  CHECK_STATUS(prisec_download_start(&rig.client, &download), PRISEC_INVALID_ARGUMENT);
  prepare();
  download.max_size = 0;
  CHECK_STATUS(prisec_download_start(&rig.client, &download), PRISEC_INVALID_ARGUMENT);
  prisec_download_stop(&download);
  prepare();
  prisec_client blank = {0};
  CHECK_STATUS(prisec_download_start(&blank, &download), PRISEC_NOT_INITIALIZED);
  start();
  CHECK_STATUS(prisec_download_start(&rig.client, &download), PRISEC_ALREADY_QUEUED);
  finish();
}
