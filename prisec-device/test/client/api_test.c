// What applications have compiled in, logged or stored, and so what no release may change.
#include <string.h>

#include "rig.h"

static const prisec_status released[] = {PRISEC_OK,
                                         PRISEC_IDLE,
                                         PRISEC_INVALID_ARGUMENT,
                                         PRISEC_NOT_INITIALIZED,
                                         PRISEC_ALREADY_QUEUED,
                                         PRISEC_TOO_LARGE,
                                         PRISEC_REQUEST_CHANGED,
                                         PRISEC_UNSUPPORTED_OPTION,
                                         PRISEC_CIPHER_MISSING,
                                         PRISEC_STORAGE_BLANK,
                                         PRISEC_STORAGE_CORRUPT,
                                         PRISEC_STORAGE_FAILED,
                                         PRISEC_CIPHER_FAILED,
                                         PRISEC_KEY_EXHAUSTED,
                                         PRISEC_BAD_EXPORT,
                                         PRISEC_EXPORT_USED,
                                         PRISEC_BLOCKED,
                                         PRISEC_BELOW_FLOOR,
                                         PRISEC_REJECTED,
                                         PRISEC_NO_GRANT,
                                         PRISEC_TIMEOUT,
                                         PRISEC_OUTCOME_UNKNOWN,
                                         PRISEC_RESPONSE_LOST,
                                         PRISEC_MALFORMED,
                                         PRISEC_OVERSIZED,
                                         PRISEC_UNEXPECTED,
                                         PRISEC_UNPROTECTED,
                                         PRISEC_FORGED,
                                         PRISEC_REPLAYED};

TEST(a_status_keeps_its_number) {
  for (size_t number = 0; number < COUNT(released); number++) {
    CHECK(released[number] == number);
  }
}

TEST(the_words_for_any_status_fit_their_room) {
  for (unsigned status = 0; status <= UINT8_MAX; status++) {
    char text[PRISEC_STATUS_TEXT_SIZE];
    CHECK(strlen(prisec_status_text((prisec_status)status, text)) < sizeof text);
    CHECK(status >= COUNT(released) || strcmp(text, "unknown status") != 0);
  }
}

TEST(memory_that_was_enough_stays_enough) {
  CHECK(PRISEC_MIN_BUFFER_SIZE <= 128);
  CHECK(PRISEC_MAX_BUFFER_SIZE >= 16384);
  CHECK(PRISEC_MIN_STORAGE_SIZE <= 72);
}

// A board keeps its record when it gets new firmware.
TEST(a_stored_record_of_the_first_release_is_taken_up_at_its_counter) {
  static prisec_request post = {.method = PRISEC_POST, .path = "/echo"};
  const bytes record =
      hex("01 02 00000018 06 010203040506"
          "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f f07ed3b8 ffffffffffffff"
          "00012345 00c444a6 00012345 00c444a6");
  rig_start();
  eeprom_erase(&rig.memory);
  memcpy(rig.memory.cells, record.at, record.length);

  CHECK_STATUS(rig_reset(), PRISEC_OK);
  rig_send(&post);

  CHECK(rig_last_is_offer());
  // The OSCORE option: its flags, the sequence number and the sender id.
  CHECK_BYTES(bytes_of(rig.last.datagram.at + 6, 11), hex("9a 0b 012345 010203040506"));
}
