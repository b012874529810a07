#include "coap.h"

#include "../crypto/platform.h"

enum { VERSION = 1, MAX_TOKEN_LENGTH = 8 };

// An option's delta and its length each take a nibble, and up to two bytes more (section 3.1).
enum { ONE_MORE_BYTE = 13, TWO_MORE_BYTES = 14, TWO_BYTES_FROM = 269 };

static uint16_t take_field(prisec_reader* in, uint8_t nibble) {
  if (nibble < ONE_MORE_BYTE) {
    return nibble;
  }
  if (nibble == ONE_MORE_BYTE) {
    return (uint16_t)(ONE_MORE_BYTE + prisec_take_byte(in));
  }
  const uint16_t extra = (uint16_t)prisec_take_number(in, 2);
  if (nibble != TWO_MORE_BYTES || extra > UINT16_MAX - TWO_BYTES_FROM) {
    prisec_reader_fail(in);
  }
  return (uint16_t)(extra + TWO_BYTES_FROM);
}

void prisec_coap_options_init(prisec_coap_options* options, const uint8_t* data, size_t length) {
  prisec_reader_init(&options->rest, data, length);
  options->number = 0;
}

bool prisec_coap_next_option(prisec_coap_options* options) {
  prisec_reader* in = &options->rest;
  if (in->left == 0 || *in->at == PRISEC_COAP_PAYLOAD_MARKER) {
    return false;
  }
  const uint8_t nibbles = prisec_take_byte(in);
  const uint16_t delta = take_field(in, nibbles >> 4);
  options->number = (uint16_t)(options->number + delta);
  if (options->number < delta) {
    prisec_reader_fail(in);
  }
  options->length = take_field(in, nibbles & 0x0f);
  options->value = prisec_take(in, options->length);
  return !in->failed;
}

bool prisec_coap_find(prisec_coap_options* options, const prisec_coap_body* body, uint16_t number) {
  prisec_coap_options_init(options, body->options, body->options_length);
  while (prisec_coap_next_option(options)) {
    if (options->number == number) {
      return true;
    }
  }
  return false;
}

bool prisec_coap_parse_body(prisec_coap_body* body, const uint8_t* data, size_t length) {
  prisec_coap_options options;
  prisec_coap_options_init(&options, data, length);
  while (prisec_coap_next_option(&options)) {
  }
  const size_t left = options.rest.left;
  body->options = data;
  body->options_length = length - left;
  body->payload_length = left == 0 ? 0 : left - 1;
  body->payload = data + (length - body->payload_length);
  // A marker that no payload follows is a format error.
  return !options.rest.failed && left != 1;
}

bool prisec_coap_parse(prisec_coap_message* message, const uint8_t* data, size_t length) {
  if (length < PRISEC_COAP_HEADER_SIZE) {
    return false;
  }
  message->type = data[0] >> 4 & 3;
  message->token_length = data[0] & 0x0f;
  message->code = data[1];
  message->id = (uint16_t)((unsigned)data[2] << 8 | data[3]);
  message->token = data + PRISEC_COAP_HEADER_SIZE;
  const uint8_t used = PRISEC_COAP_HEADER_SIZE + message->token_length;
  if (data[0] >> 6 != VERSION || message->token_length > MAX_TOKEN_LENGTH || used > length) {
    return false;
  }
  // Section 4.2: an empty message is its header alone, and a reset is always empty.
  const bool consistent = message->code == PRISEC_COAP_EMPTY ? length == PRISEC_COAP_HEADER_SIZE
                                                             : message->type != PRISEC_COAP_RST;
  return consistent && prisec_coap_parse_body(&message->body, data + used, length - used);
}

void prisec_coap_store_header(uint8_t* header, uint8_t type, uint8_t code, uint16_t id,
                              uint8_t token_length) {
  header[0] = (uint8_t)(VERSION << 6 | type << 4 | token_length);
  header[1] = code;
  header[2] = (uint8_t)(id >> 8);
  header[3] = (uint8_t)id;
}

static PRISEC_NOINLINE uint8_t nibble_for(size_t field) {
  if (field < ONE_MORE_BYTE) {
    return (uint8_t)field;
  }
  return field < TWO_BYTES_FROM ? ONE_MORE_BYTE : TWO_MORE_BYTES;
}

static void put_field(prisec_writer* out, size_t field) {
  if (field >= TWO_BYTES_FROM) {
    prisec_put_number(out, (uint32_t)(field - TWO_BYTES_FROM), 2);
  } else if (field >= ONE_MORE_BYTE) {
    prisec_put_byte(out, (uint8_t)(field - ONE_MORE_BYTE));
  }
}

void prisec_coap_begin_option(prisec_coap_builder* builder, uint16_t number, size_t length) {
  const uint16_t delta = (uint16_t)(number - builder->number);
  builder->number = number;
  prisec_put_byte(&builder->out, (uint8_t)(nibble_for(delta) << 4 | nibble_for(length)));
  put_field(&builder->out, delta);
  put_field(&builder->out, length);
}

void prisec_coap_put_option(prisec_coap_builder* builder, uint16_t number, const void* value,
                            size_t length) {
  prisec_coap_begin_option(builder, number, length);
  prisec_put(&builder->out, value, length);
}

void prisec_coap_put_number_option(prisec_coap_builder* builder, uint16_t number, uint16_t value) {
  const uint8_t length = prisec_number_length(value);
  prisec_coap_begin_option(builder, number, length);
  prisec_put_number(&builder->out, value, length);
}
