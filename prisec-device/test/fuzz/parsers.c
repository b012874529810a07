// Gives each parser the input as it is, and checks what they promise of their results.
#include <stdlib.h>
#include <string.h>

#include "client/offer.h"
#include "client/oscore.h"
#include "client/signals.h"
#include "eeprom.h"
#include "prisec_slip.h"
#include "wire/cbor.h"

// CoAP has one encoding for each message, so writing what was parsed must give the input.
static void fuzz_coap(const uint8_t* data, size_t size) {
  prisec_coap_message message;
  if (!prisec_coap_parse(&message, data, size)) {
    return;
  }
  bytes again = {size, {0}};
  prisec_coap_builder builder = {{again.at + 4, size - 4, false}, 0};
  prisec_coap_store_header(again.at, message.type, message.code, message.id, message.token_length);
  prisec_put(&builder.out, message.token, message.token_length);
  prisec_coap_options options;
  prisec_coap_options_init(&options, message.body.options, message.body.options_length);
  while (prisec_coap_next_option(&options)) {
    prisec_coap_put_option(&builder, options.number, options.value, options.length);
  }
  if (message.body.payload_length > 0) {
    prisec_put_byte(&builder.out, PRISEC_COAP_PAYLOAD_MARKER);
    prisec_put(&builder.out, message.body.payload, message.body.payload_length);
  }
  CHECK(!options.rest.failed && !builder.out.failed && builder.out.left == 0);
  CHECK_BYTES(again, bytes_of(data, size));
}

static void fuzz_answer(const uint8_t* data, size_t size) {
  prisec_answer answer;
  if (!prisec_answer_parse(&answer, data, size)) {
    return;
  }
  CHECK(size >= 25);
  CHECK(answer.name == NULL || (answer.name >= answer.sender_id + PRISEC_GRANT_ID_SIZE + 3 &&
                                answer.name + PRISEC_GRANT_NAME_SIZE <= data + size));
  CHECK(answer.public_key == NULL ||
        (answer.public_key >= answer.sender_id + PRISEC_GRANT_ID_SIZE + 4 &&
         answer.public_key + PRISEC_X25519_SIZE <= data + size));
}

// The input as an answer's fifth item, in memory that ends where it does.
static void fuzz_extensions(const uint8_t* data, size_t size) {
  const bytes start = hex("85 50'sixteen bytes...' 1818 01 44'idid'");
  uint8_t* answer = malloc(start.length + size);
  memcpy(answer, start.at, start.length);
  memcpy(answer + start.length, data, size);
  fuzz_answer(answer, start.length + size);
  free(answer);
}

static void fuzz_signal(const uint8_t* data, size_t size) {
  static const uint8_t format[] = {0xc2, 0x01, 0x01};
  const prisec_coap_body body = {format, sizeof format, data, size};
  prisec_signal signal;
  if (prisec_signal_parse(&signal, PRISEC_CODE(4, 3), &body)) {
    CHECK(prisec_signal_is_refusal(&signal));
    CHECK(!signal.wants_forward_secrecy || memchr(data, PRISEC_CBOR_TRUE, size) != NULL);
  }
  if (!prisec_signal_parse(&signal, PRISEC_CODE(4, 1), &body)) {
    return;
  }
  CHECK(!prisec_signal_is_refusal(&signal) && signal.kind <= PRISEC_SIGNAL_COPY_WANTED);
  if (signal.kind == PRISEC_SIGNAL_HELD) {
    CHECK(signal.ticket > data && signal.ticket + PRISEC_TICKET_SIZE <= data + size);
  }
}

static int next_byte(void* in) {
  const uint8_t* byte = prisec_take(in, 1);
  return byte == NULL ? -1 : *byte;
}

static void fuzz_slip(const uint8_t* data, size_t size) {
  prisec_reader in = {data, size, false};
  uint8_t frame[16];
  while (!in.failed) {
    CHECK(prisec_slip_receive(next_byte, &in, frame, sizeof frame) <= sizeof frame + 1);
  }
}

static void fuzz_export(const uint8_t* data, size_t size) {
  eeprom memory;
  eeprom_erase(&memory);
  const prisec_storage storage = eeprom_storage(&memory);
  const prisec_status status = prisec_provision(&storage, EEPROM_SIZE, (const char*)data, size);
  CHECK(status == PRISEC_OK || (status == PRISEC_BAD_EXPORT && eeprom_total_writes(&memory) == 0));
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0 || size > sizeof(((bytes*)NULL)->at)) {
    return 0;
  }
  prisec_partial_iv partial_iv;
  CHECK(!prisec_oscore_parse_option(&partial_iv, data, size) || size <= 6);
  fuzz_answer(data, size);
  fuzz_extensions(data, size);
  fuzz_coap(data, size);
  fuzz_signal(data, size);
  fuzz_slip(data, size);
  fuzz_export(data, size);
  return 0;
}
