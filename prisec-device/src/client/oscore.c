#include "oscore.h"

#include <string.h>

#include "../crypto/aead.h"
#include "../crypto/bytes.h"
#include "../crypto/hkdf.h"
#include "../crypto/platform.h"
#include "../wire/cbor.h"
#include "record.h"

enum { KID_FLAG = 0x08, MAX_INFO_SIZE = 20, MAX_AAD_SIZE = 33, EXTERNAL_AAD_HEAD = 11 };

// CBOR text strings.
static const char key_label[] PRISEC_FLASH = "\x63Key";
static const char iv_label[] PRISEC_FLASH = "\x62IV";
static const char noise_label[] PRISEC_FLASH = "\x63Mid";

// ["Encrypt0", h'', and a byte string of a length to be set, which starts [1, [.
static const char aad_start[] PRISEC_FLASH =
    "\x83\x68"
    "Encrypt0"
    "\x40\x40\x85\x01\x81";

static PRISEC_NOINLINE void start_hkdf(prisec_hkdf* hkdf, prisec_oscore* context,
                                       const uint8_t* info, size_t length) {
  prisec_hkdf_start(hkdf, NULL, 0, prisec_oscore_secret(context), PRISEC_SECRET_SIZE);
  prisec_hkdf_info(hkdf, info, length);
}

PRISEC_NOINLINE void prisec_oscore_replace_secret(prisec_oscore* context, const uint8_t* info,
                                                  size_t length, const uint8_t* more,
                                                  size_t more_length) {
  prisec_hkdf hkdf;
  start_hkdf(&hkdf, context, info, length);
  prisec_hkdf_info(&hkdf, more, more_length);
  prisec_hkdf_finish(&hkdf, prisec_oscore_secret(context), PRISEC_SECRET_SIZE);
}

static PRISEC_NOINLINE void expand(prisec_oscore* context, const uint8_t* id, uint8_t id_length,
                                   const char* label, uint8_t* output, uint8_t length) {
  uint8_t info[MAX_INFO_SIZE];
  prisec_writer out;
  prisec_writer_init(&out, info, sizeof info);
  prisec_put_byte(&out, PRISEC_CBOR_ARRAY | 5);
  prisec_cbor_put_string(&out, PRISEC_CBOR_BYTES, id, id_length);
  prisec_put_byte(&out, PRISEC_CBOR_NULL);
  prisec_cbor_put_integer(&out, context->cipher->id);
  prisec_put_flash(&out, label);
  prisec_cbor_put(&out, PRISEC_CBOR_UNSIGNED, length);
  prisec_hkdf hkdf;
  start_hkdf(&hkdf, context, info, sizeof info - out.left);
  prisec_hkdf_finish(&hkdf, output, length);
}

void prisec_oscore_derive(prisec_oscore* context) {
  const uint8_t key_size = context->cipher->key_size;
  expand(context, context->sender_id, context->sender_id_length, key_label, context->sender_key,
         key_size);
  expand(context, NULL, 0, iv_label, context->common_iv, context->cipher->nonce_size);
  expand(context, NULL, 0, key_label, context->recipient_key, key_size);
  prisec_wipe(context->recipient_key + key_size, sizeof context->recipient_key - key_size);
}

uint16_t prisec_oscore_noise(prisec_oscore* context, const prisec_partial_iv* sequence) {
  uint16_t noise = 0;
  expand(context, sequence->bytes, sizeof sequence->bytes, noise_label, (uint8_t*)&noise,
         sizeof noise);
  return noise;
}

void prisec_partial_iv_set(prisec_partial_iv* partial_iv, uint32_t number) {
  partial_iv->bytes[0] = 0;
  store_be32(partial_iv->bytes + 1, number);
  // Zero is written as one byte (section 6.1).
  partial_iv->length = prisec_number_length(number | 1);
}

static void put_partial_iv(prisec_writer* out, uint8_t flags, const prisec_partial_iv* partial_iv) {
  const uint8_t length = partial_iv->length;
  prisec_put_byte(out, flags | length);
  prisec_put(out, partial_iv->bytes + PRISEC_PARTIAL_IV_SIZE - length, length);
}

PRISEC_NOINLINE void prisec_oscore_put_option(prisec_coap_builder* builder,
                                              const prisec_oscore* context,
                                              const prisec_partial_iv* sequence) {
  prisec_coap_begin_option(builder, PRISEC_COAP_OSCORE,
                           1U + sequence->length + context->sender_id_length);
  put_partial_iv(&builder->out, KID_FLAG, sequence);
  prisec_put(&builder->out, context->sender_id, context->sender_id_length);
}

bool prisec_oscore_parse_option(prisec_partial_iv* partial_iv, const uint8_t* value,
                                size_t length) {
  memset(partial_iv, 0, sizeof *partial_iv);
  if (length == 0) {
    return true;
  }
  // The gateway's responses have no kid, and any flag makes this too large.
  const uint8_t bytes = value[0];
  if (bytes == 0 || bytes > PRISEC_PARTIAL_IV_SIZE || length != 1U + bytes) {
    return false;
  }
  partial_iv->length = bytes;
  memcpy(partial_iv->bytes + PRISEC_PARTIAL_IV_SIZE - bytes, value + 1, bytes);
  return true;
}

// Section 5.2. The id is that of whoever chose the Partial IV, so it is ours or empty.
static void make_nonce(uint8_t* nonce, const prisec_oscore* context, uint8_t id_length,
                       const prisec_partial_iv* partial_iv) {
  const uint8_t size = context->cipher->nonce_size;
  uint8_t* number = nonce + size - PRISEC_PARTIAL_IV_SIZE;
  memset(nonce, 0, size);
  nonce[0] = id_length;
  memcpy(number - id_length, context->sender_id, id_length);
  memcpy(number, partial_iv->bytes, PRISEC_PARTIAL_IV_SIZE);
  xor_bytes(nonce, context->common_iv, size);
}

// Section 5.4. It names the request, which binds each response to it.
static size_t make_aad(uint8_t* aad, const prisec_oscore* context,
                       const prisec_partial_iv* request) {
  prisec_writer out;
  prisec_writer_init(&out, aad, MAX_AAD_SIZE);
  prisec_put_flash(&out, aad_start);
  prisec_cbor_put_integer(&out, context->cipher->id);
  prisec_cbor_put_string(&out, PRISEC_CBOR_BYTES, context->sender_id, context->sender_id_length);
  put_partial_iv(&out, PRISEC_CBOR_BYTES, request);
  prisec_put_byte(&out, PRISEC_CBOR_BYTES);
  const size_t size = MAX_AAD_SIZE - out.left;
  // The external AAD has at most 21 bytes, so its length fits in its head.
  aad[EXTERNAL_AAD_HEAD] |= (uint8_t)(size - EXTERNAL_AAD_HEAD - 1);
  return size;
}

// Seals the request if there is no `response`, and otherwise opens that.
static PRISEC_NOINLINE bool apply(const prisec_oscore* context, const prisec_partial_iv* request,
                                  const prisec_partial_iv* response, uint8_t* data, size_t length) {
  uint8_t nonce[PRISEC_MAX_NONCE_SIZE];
  uint8_t aad[MAX_AAD_SIZE];
  const bool has_own_nonce = response != NULL && response->length > 0;
  make_nonce(nonce, context, has_own_nonce ? 0 : context->sender_id_length,
             has_own_nonce ? response : request);
  const prisec_aead aead = {context->cipher,
                            response == NULL ? context->sender_key : context->recipient_key, nonce,
                            aad, make_aad(aad, context, request)};
  return response == NULL ? prisec_aead_seal(&aead, data, length)
                          : prisec_aead_open(&aead, data, length);
}

bool prisec_oscore_seal(const prisec_oscore* context, const prisec_partial_iv* request,
                        uint8_t* data, size_t length) {
  return apply(context, request, NULL, data, length);
}

bool prisec_oscore_open(const prisec_oscore* context, const prisec_partial_iv* request,
                        const prisec_partial_iv* response, uint8_t* data, size_t length) {
  return apply(context, request, response, data, length);
}
