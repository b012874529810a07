#include "offer.h"

#include <string.h>

#include "../crypto/platform.h"
#include "../wire/cbor.h"

enum {
  NONCE = 1,
  CIPHERS,
  PROFILE,
  HARDWARE,
  MESSAGE_SIZE,
  ON_BATTERY,
  MIN_KEY_BITS,
  PUBLIC_KEY,
  WANTS_NAME
};
enum { ANSWER_FIELDS = 4, ANSWER_RANDOM_SIZE = 16, KEY_EXTENSION = 1, NAME_EXTENSION = 2 };

#if defined(__AVR__)
#define ARCHITECTURE "avr"
#elif defined(__MSP430__)
#define ARCHITECTURE "msp430"
#elif defined(__XTENSA__)
#define ARCHITECTURE "xtensa"
#elif defined(__ARM_ARCH_6M__)
#define ARCHITECTURE "armv6-m"
#elif defined(__ARM_ARCH_7M__)
#define ARCHITECTURE "armv7-m"
#elif defined(__ARM_ARCH_7EM__)
#define ARCHITECTURE "armv7e-m"
#elif defined(__ARM_ARCH_8M_BASE__) || defined(__ARM_ARCH_8M_MAIN__)
#define ARCHITECTURE "armv8-m"
#elif defined(__riscv) && __riscv_xlen == 32
#define ARCHITECTURE "riscv32"
#else
#define ARCHITECTURE "unknown"
#endif

// In CBOR. The ciphers use neither carry-less multiplication nor SIMD, wherever they run.
static const char architecture[] PRISEC_FLASH = ARCHITECTURE;
static const char with_aes[] PRISEC_FLASH = "\x63yes\x62no\x64none";
static const char without_aes[] PRISEC_FLASH = "\x62no\x62no\x64none";
static const char info_start[] PRISEC_FLASH = "\x83\x6ePRISEC-GRANT-1";
#if PRISEC_FORWARD_SECRECY
static const char agreed_info_start[] PRISEC_FLASH = "\x83\x6ePRISEC-GRANT-2";
#endif

static void put_ciphers(prisec_writer* out, const prisec_cipher* const* ciphers) {
  size_t count = 0;
  while (ciphers[count] != NULL) {
    count++;
  }
  prisec_cbor_put(out, PRISEC_CBOR_ARRAY, (uint32_t)count);
  for (; *ciphers != NULL; ciphers++) {
    prisec_cbor_put_integer(out, (*ciphers)->id);
  }
}

static void put_hardware(prisec_writer* out, bool aes) {
  prisec_put_byte(out, PRISEC_CBOR_ARRAY | 4);
  prisec_put_byte(out, PRISEC_CBOR_TEXT | (sizeof architecture - 1));
  prisec_put_flash(out, architecture);
  prisec_put_flash(out, aes ? with_aes : without_aes);
}

// The map's head counts the entries as they are written.
static PRISEC_NOINLINE void put_key(prisec_writer* out, uint8_t* head, uint8_t key) {
  prisec_put_byte(out, key);
  if (!out->failed) {
    ++*head;
  }
}

static PRISEC_NOINLINE void put_unless_zero(prisec_writer* out, uint8_t* head, uint8_t key,
                                            uint16_t value) {
  if (value != 0) {
    put_key(out, head, key);
    prisec_cbor_put(out, PRISEC_CBOR_UNSIGNED, value);
  }
}

void prisec_offer_put(prisec_writer* out, const prisec_config* config,
                      const prisec_partial_iv* sequence
                          PRISEC_IF_FORWARD_SECRECY(, const uint8_t* public_key)) {
  uint8_t* head = out->at;
  prisec_put_byte(out, PRISEC_CBOR_MAP);
  put_key(out, head, NONCE);
  prisec_cbor_put_string(out, PRISEC_CBOR_BYTES,
                         sequence->bytes + PRISEC_PARTIAL_IV_SIZE - sequence->length,
                         sequence->length);
  put_key(out, head, CIPHERS);
  put_ciphers(out, config->ciphers);
  if (config->profile != NULL) {
    put_key(out, head, PROFILE);
    prisec_cbor_put_string(out, PRISEC_CBOR_TEXT, config->profile, strlen(config->profile));
  }
  put_key(out, head, HARDWARE);
  put_hardware(out, config->hardware_aes);
  put_unless_zero(out, head, MESSAGE_SIZE, config->typical_message_size);
  if (config->on_battery) {
    put_key(out, head, ON_BATTERY);
    prisec_put_byte(out, PRISEC_CBOR_TRUE);
  }
  put_unless_zero(out, head, MIN_KEY_BITS, config->min_key_bits);
#if PRISEC_FORWARD_SECRECY
  if (public_key != NULL) {
    put_key(out, head, PUBLIC_KEY);
    prisec_cbor_put_string(out, PRISEC_CBOR_BYTES, public_key, PRISEC_X25519_SIZE);
  }
#endif
  // This takes the two bytes that a shorter number leaves free, so it needs no room of its own. The
  // gateway asks for a new export long before a number has four.
  if (sequence->length < sizeof(uint32_t)) {
    put_key(out, head, WANTS_NAME);
    prisec_put_byte(out, PRISEC_CBOR_TRUE);
  }
}

// Returns the name.
static const uint8_t* take_extensions(
    prisec_reader* in PRISEC_IF_FORWARD_SECRECY(, const uint8_t** public_key)) {
  const uint8_t* name = NULL;
  for (size_t left = prisec_cbor_take_length(in, PRISEC_CBOR_MAP); left > 0; left--) {
    const int32_t extension = prisec_cbor_take_integer(in);
    if (extension == NAME_EXTENSION) {
      name = prisec_cbor_take_bytes(in, PRISEC_GRANT_NAME_SIZE);
#if PRISEC_FORWARD_SECRECY
    } else if (extension == KEY_EXTENSION) {
      *public_key = prisec_cbor_take_bytes(in, PRISEC_X25519_SIZE);
#endif
    } else {
      prisec_cbor_skip(in, 1);
    }
  }
  return name;
}

bool prisec_answer_parse(prisec_answer* answer, const uint8_t* payload, size_t length) {
  prisec_reader in;
  prisec_reader_init(&in, payload, length);
  size_t fields = prisec_cbor_take_length(&in, PRISEC_CBOR_ARRAY);
  prisec_cbor_take_bytes(&in, ANSWER_RANDOM_SIZE);
  answer->cipher = prisec_cbor_take_integer(&in);
  answer->lifetime_seconds = prisec_cbor_take(&in, PRISEC_CBOR_UNSIGNED);
  answer->sender_id = prisec_cbor_take_bytes(&in, PRISEC_GRANT_ID_SIZE);
  if (fields < ANSWER_FIELDS) {
    return false;
  }
  answer->name = NULL;
#if PRISEC_FORWARD_SECRECY
  answer->public_key = NULL;
#endif
  if (fields > ANSWER_FIELDS && prisec_cbor_next_is(&in, PRISEC_CBOR_MAP)) {
    answer->name = take_extensions(&in PRISEC_IF_FORWARD_SECRECY(, &answer->public_key));
    fields--;
  }
  prisec_cbor_skip(&in, fields - ANSWER_FIELDS);
  return !in.failed && in.left == 0;
}

void prisec_grant_info_put(
    prisec_writer* out, const prisec_config* config, const prisec_partial_iv* sequence,
    size_t answer_length PRISEC_IF_FORWARD_SECRECY(, const uint8_t* public_key, bool agreed)) {
  // The offer is written twice: once to measure it, and once in its place.
  prisec_writer trial = *out;
  prisec_offer_put(&trial, config, sequence PRISEC_IF_FORWARD_SECRECY(, public_key));
  const size_t offer_length = out->left - trial.left;
  prisec_put_flash(out, PRISEC_IF_FORWARD_SECRECY(agreed ? agreed_info_start :) info_start);
  prisec_cbor_put(out, PRISEC_CBOR_BYTES, (uint32_t)offer_length);
  prisec_offer_put(out, config, sequence PRISEC_IF_FORWARD_SECRECY(, public_key));
  prisec_cbor_put(out, PRISEC_CBOR_BYTES, (uint32_t)answer_length);
}
