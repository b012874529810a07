// Reads the input as verified replies to the helpers, among resets and power losses. A download
// must write in order, within its room and from one version; commands must run in rising order.
#include <string.h>

#include "client/queue.h"
#include "prisec_commands.h"
#include "prisec_download.h"
#include "rig.h"
#include "wire/coap.h"

enum { ROOM = 100, ETAG = 4 };

static eeprom progress;
static eeprom memory;
static prisec_download download;
static prisec_commands commands;
static prisec_reply reply;
static uint32_t written;
static bytes version;
static bytes highest;

static bytes etag(void) {
  prisec_option option = {0, "", 0};
  prisec_reply_option(&reply, ETAG, &option);
  return bytes_of(option.value, option.length);
}

static bool write_block(void* user, uint32_t offset, const uint8_t* data, size_t length) {
  (void)user;
  CHECK(data == reply.payload && offset + length <= ROOM);
  CHECK(offset == 0 || (offset == written && version.length > 0 && equal(etag(), version)));
  version = etag();
  written = offset + (uint32_t)length;
  return true;
}

static void reset(void) {
  CHECK_STATUS(rig_reset(), PRISEC_OK);
  eeprom_restore_power(&progress);
  eeprom_restore_power(&memory);
  download = (prisec_download){
      .path = "/", .write = write_block, .progress = eeprom_storage(&progress), .max_size = ROOM};
  commands = (prisec_commands){.storage = eeprom_storage(&memory), .storage_size = 60};
  CHECK_STATUS(prisec_download_start(&rig.client, &download), PRISEC_OK);
  CHECK_STATUS(prisec_commands_start(&rig.client, &commands), PRISEC_OK);
}

static void take(prisec_status status) {
  const prisec_download_result result = prisec_download_take(&download, status, &reply);
  if (result == PRISEC_DOWNLOAD_COMPLETE || result == PRISEC_DOWNLOAD_UNCHANGED) {
    CHECK(download.size == written && equal(etag(), version));
  }
  if (result != PRISEC_DOWNLOAD_NO_NEWS) {
    CHECK(prisec_download_start(&rig.client, &download) != PRISEC_ALREADY_QUEUED);
  }
  if (prisec_commands_take(&commands, status, &reply)) {
    CHECK(etag().length == 8 && (highest.length == 0 || memcmp(etag().at, highest.at, 8) > 0));
    highest = etag();
  }
}

// A reply whose options and payload are the script's, or have the right form around its numbers.
static void answer(uint8_t step, prisec_reader* script) {
  prisec_request* const requests[] = {&download.state.request, &commands.state.watch,
                                      &commands.state.report};
  prisec_request* request = requests[step % COUNT(requests)];
  const uint8_t choice = prisec_take_byte(script);
  bytes text = join(hex("48 'version'"), big_endian(choice % 4, 1));
  text = join(join(text, hex("d1 06")), big_endian(prisec_take_byte(script) & 0x38, 1));
  text = join(text, hex("ff 'sixteen bytes...'"));
  if (choice >= 192) {
    const size_t length = choice - 192U < script->left ? choice - 192U : script->left;
    text = bytes_of(prisec_take(script, length), length);
  }
  prisec_coap_body body;
  if (*prisec_queue_link(&rig.client, request) == NULL ||
      !prisec_coap_parse_body(&body, text.at, text.length)) {
    return;
  }
  prisec_queue_retire(&rig.client, request);
  reply = (prisec_reply){.request = request,
                         .code = step < 192 ? PRISEC_CODE(2, 5) : prisec_take_byte(script),
                         .payload = body.payload,
                         .payload_length = body.payload_length,
                         .options = body.options,
                         .options_length = body.options_length};
  take(step < 240 ? PRISEC_OK : choice % PRISEC_MALFORMED);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  rig_start();
  eeprom_erase(&progress);
  eeprom_erase(&memory);
  version.length = highest.length = written = 0;
  reset();
  prisec_reader script = {data, size, false};
  while (script.left > 0) {
    const uint8_t step = prisec_take_byte(&script);
    if (step == 0) {
      reset();
    } else if (step <= 2) {
      (step == 1 ? &progress : &memory)->bytes_until_power_loss = prisec_take_byte(&script);
    } else if (step < 32) {
      prisec_commands_finish(&commands, step % 2 == 0, "done", 4);
    } else {
      answer(step, &script);
    }
  }
  return 0;
}
