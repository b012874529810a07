#include "signals.h"

#include <string.h>

#include "../crypto/platform.h"
#include "../prisec.h"
#include "../wire/cbor.h"

enum { PROBLEM_DETAILS = 257 };
enum { KIND, TICKET, MIN_KEY_BITS, HAS_RUN, WANTS_FORWARD_SECRECY };

// A CBOR text string, in shortest form.
static const char entry_key[] PRISEC_FLASH = "\x78\x1atag:ubipri.org,2026:prisec";

static bool has_problem_details(const prisec_coap_body* body) {
  prisec_coap_options format;
  return prisec_coap_find(&format, body, PRISEC_COAP_CONTENT_FORMAT) && format.length == 2 &&
         format.value[0] == PROBLEM_DETAILS >> 8 && format.value[1] == (PROBLEM_DETAILS & 0xff);
}

// Reads past a key of the map, and tells whether it names our entry.
static bool take_key(prisec_reader* in) {
  const uint8_t* key = in->at;
  prisec_cbor_skip(in, 1);
  if (in->at - key != sizeof entry_key - 1) {
    return false;
  }
  for (const char* want = entry_key; key != in->at; want++) {
    if (*key++ != (uint8_t)PRISEC_FLASH_8(want)) {
      return false;
    }
  }
  return true;
}

static PRISEC_NOINLINE uint16_t take_unsigned(prisec_reader* in) {
  const uint32_t value = prisec_cbor_take(in, PRISEC_CBOR_UNSIGNED);
  return value > UINT16_MAX ? UINT16_MAX : (uint16_t)value;
}

static void take_fields(prisec_reader* in, prisec_signal* signal) {
  for (size_t left = prisec_cbor_take_length(in, PRISEC_CBOR_MAP); left > 0; left--) {
    const int32_t field = prisec_cbor_take_integer(in);
    if (field == KIND) {
      const uint16_t kind = take_unsigned(in);
      signal->kind = kind > PRISEC_SIGNAL_COPY_WANTED ? 0 : (uint8_t)kind;
    } else if (field == TICKET) {
      signal->ticket = prisec_cbor_take_bytes(in, PRISEC_TICKET_SIZE);
    } else if (field == MIN_KEY_BITS) {
      signal->min_key_bits = take_unsigned(in);
    } else {
      signal->has_run |= field == HAS_RUN && in->left > 0 && *in->at == PRISEC_CBOR_TRUE;
#if PRISEC_FORWARD_SECRECY
      signal->wants_forward_secrecy |=
          field == WANTS_FORWARD_SECRECY && in->left > 0 && *in->at == PRISEC_CBOR_TRUE;
#endif
      prisec_cbor_skip(in, 1);
    }
  }
}

bool prisec_signal_parse(prisec_signal* signal, uint8_t code, const prisec_coap_body* body) {
  memset(signal, 0, sizeof *signal);
  prisec_reader in;
  prisec_reader_init(&in, body->payload, has_problem_details(body) ? body->payload_length : 0);
  for (size_t left = prisec_cbor_take_length(&in, PRISEC_CBOR_MAP); left > 0; left--) {
    if (take_key(&in)) {
      take_fields(&in, signal);
    } else {
      prisec_cbor_skip(&in, 1);
    }
  }
  // Only a 4.01 has a request repeated, and the gateway keeps resources from imitating one.
  const uint8_t kind = signal->kind;
  return !in.failed && kind != 0 &&
         code == (prisec_signal_is_refusal(signal) ? PRISEC_CODE(4, 3) : PRISEC_CODE(4, 1)) &&
         (kind == PRISEC_SIGNAL_HELD) == (signal->ticket != NULL);
}
