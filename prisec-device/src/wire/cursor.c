#include "cursor.h"

#include "../crypto/bytes.h"
#include "../crypto/platform.h"

void prisec_reader_init(prisec_reader* in, const uint8_t* data, size_t length) {
  in->at = data;
  in->left = length;
  in->failed = false;
}

void prisec_reader_fail(prisec_reader* in) {
  in->left = 0;
  in->failed = true;
}

uint8_t prisec_take_byte(prisec_reader* in) {
  const uint8_t* byte = prisec_take(in, 1);
  return byte == NULL ? 0 : *byte;
}

const uint8_t* prisec_take(prisec_reader* in, size_t length) {
  if (in->failed || length > in->left) {
    prisec_reader_fail(in);
    return NULL;
  }
  const uint8_t* start = in->at;
  in->at += length;
  in->left -= length;
  return start;
}

void prisec_writer_init(prisec_writer* out, uint8_t* data, size_t capacity) {
  out->at = data;
  out->left = capacity;
  out->failed = false;
}

void prisec_put_byte(prisec_writer* out, uint8_t value) {
  if (out->left == 0) {
    out->failed = true;
    return;
  }
  *out->at++ = value;
  out->left--;
}

void prisec_put(prisec_writer* out, const void* data, size_t length) {
  for (const uint8_t* byte = data; length > 0 && !out->failed; length--) {
    prisec_put_byte(out, *byte++);
  }
}

void prisec_put_flash(prisec_writer* out, const char* text) {
  for (uint8_t byte = 0; (byte = (uint8_t)PRISEC_FLASH_8(text)) != 0; text++) {
    prisec_put_byte(out, byte);
  }
}

uint32_t prisec_take_number(prisec_reader* in, uint8_t length) {
  uint32_t value = 0;
  while (length-- > 0) {
    value = value << 8 | prisec_take_byte(in);
  }
  return value;
}

void prisec_put_number(prisec_writer* out, uint32_t value, uint8_t length) {
  uint8_t bytes[sizeof value];
  store_be32(bytes, value);
  prisec_put(out, bytes + sizeof bytes - length, length);
}

PRISEC_NOINLINE uint8_t prisec_number_length(uint32_t value) {
  uint8_t length = 0;
  for (; value != 0; value >>= 8) {
    length++;
  }
  return length;
}
