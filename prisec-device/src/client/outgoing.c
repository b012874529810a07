#include "outgoing.h"

#include <string.h>

#include "../crypto/platform.h"
#include "agreement.h"
#include "offer.h"
#include "oscore.h"
#include "queue.h"
#include "recovery.h"

enum { CBOR_FORMAT = 60, MAX_OFFER_SIZE = 512, MAX_SEGMENT_SIZE = 255 };

// Header and token 6, OSCORE option 12, code 1, path 19, format 2, Echo 10, two markers, and
// tag 16.
enum { MAX_BYTES_AROUND_OFFER = 68 };

// The derivation has the offer in the buffer together with its label 16, two heads 4, and an answer
// with a key and a name 80. Without a key, all that takes less than the offer's datagram.
enum { MAX_BYTES_AROUND_OFFER_WITH_KEY = 100 };

enum { URI_HOST = 3, URI_PORT = 7, PROXY_URI = 35, PROXY_SCHEME = 39, NO_RESPONSE = 258 };
enum { REPEATS = 65020 };  // the next number is for a copy in doubt

// Uri-Path options, as the first of a message.
static const char grant_path[] PRISEC_FLASH = "\xbb.well-known\x06prisec";
static const char held_segment[] PRISEC_FLASH = "\x04held";

bool prisec_outgoing_offer_fits(const prisec_config* config) {
  size_t room = config->buffer_size - MAX_BYTES_AROUND_OFFER;
#if PRISEC_FORWARD_SECRECY
  const uint8_t* any_key = NULL;
  if (config->x25519 != NULL) {
    any_key = config->buffer;
    room = config->buffer_size - MAX_BYTES_AROUND_OFFER_WITH_KEY;
  }
#endif
  prisec_writer out;
  prisec_writer_init(&out, config->buffer, room < MAX_OFFER_SIZE ? room : MAX_OFFER_SIZE);
  const prisec_partial_iv longest = {{0}, sizeof(uint32_t)};
  prisec_offer_put(&out, config, &longest PRISEC_IF_FORWARD_SECRECY(, any_key));
  return !out.failed;
}

// The buffer is overwritten while a request is read, so a reply's payload cannot be passed on as
// is.
static PRISEC_NOINLINE bool is_usable(const void* data, size_t length,
                                      const prisec_config* config) {
  return length == 0 ||
         (data != NULL && (uintptr_t)data - (uintptr_t)config->buffer >= config->buffer_size);
}

// Some belong outside the protection or to the client, and No-Response would hide a renew signal.
static PRISEC_NOINLINE bool is_reserved(uint16_t option) {
  return option == 0 || option == URI_HOST || option == PRISEC_COAP_OBSERVE || option == URI_PORT ||
         option == PRISEC_COAP_OSCORE || option == PRISEC_COAP_CONTENT_FORMAT ||
         option == PROXY_URI || option == PROXY_SCHEME || option == PRISEC_COAP_ECHO ||
         option == NO_RESPONSE;
}

bool prisec_outgoing_is_valid(const prisec_request* request, const prisec_config* config) {
  bool valid = request->method >= PRISEC_GET && request->method <= PRISEC_IPATCH &&
               (!request->observe || prisec_is_safe(request)) &&
               is_usable(request->path, 1, config) &&
               is_usable(request->payload, request->payload_length, config) &&
               is_usable(request->options, request->option_count, config);
  uint16_t previous = 0;
  for (uint8_t i = 0; valid && i < request->option_count; i++) {
    const prisec_option* option = &request->options[i];
    valid = option->number >= previous && !is_reserved(option->number) &&
            is_usable(option->value, option->length, config);
    previous = option->number;
  }
  return valid;
}

// Merges the caller's options with the client's own.
typedef struct {
  prisec_coap_builder builder;
  const prisec_option* extra;
  uint8_t extras_left;
} plaintext;

static void put_extras_up_to(plaintext* text, uint16_t number) {
  for (; text->extras_left > 0 && text->extra->number <= number; text->extras_left--) {
    const prisec_option* option = text->extra++;
    prisec_coap_put_option(&text->builder, option->number, option->value, option->length);
  }
}

// Writes an option for each part of `uri` up to `end`, and returns where it stopped.
static PRISEC_NOINLINE const char* put_segments(plaintext* text, uint16_t number, const char* uri,
                                                char separator, char end) {
  put_extras_up_to(text, (uint16_t)(number - 1));
  if (*uri == '\0' || *uri == end) {
    return uri;
  }
  for (const char* start = uri;; start = ++uri) {
    while (*uri != '\0' && *uri != end && *uri != separator) {
      uri++;
    }
    text->builder.out.failed |= uri - start > MAX_SEGMENT_SIZE;
    prisec_coap_put_option(&text->builder, number, start, (size_t)(uri - start));
    if (*uri != separator) {
      return uri;
    }
  }
}

static void put_request_options(plaintext* text, const prisec_request* request) {
  text->extra = request->options;
  text->extras_left = request->option_count;
  if (request->observe) {
    put_extras_up_to(text, PRISEC_COAP_OBSERVE);
    prisec_coap_begin_option(&text->builder, PRISEC_COAP_OBSERVE, 0);
  }
  const char* uri = request->path + (*request->path == '/');
  uri = put_segments(text, PRISEC_COAP_URI_PATH, uri, '/', '?');
  if (request->payload_length > 0 && request->content_format != PRISEC_NO_FORMAT) {
    put_extras_up_to(text, PRISEC_COAP_CONTENT_FORMAT);
    prisec_coap_put_number_option(&text->builder, PRISEC_COAP_CONTENT_FORMAT,
                                  request->content_format);
  }
  put_segments(text, PRISEC_COAP_URI_QUERY, uri + (*uri == '?'), '&', '\0');
}

static void put_well_known_options(prisec_coap_builder* builder, bool offering) {
  prisec_put_flash(&builder->out, grant_path);
  builder->number = PRISEC_COAP_URI_PATH;
  if (offering) {
    prisec_coap_put_number_option(builder, PRISEC_COAP_CONTENT_FORMAT, CBOR_FORMAT);
  } else {
    prisec_put_flash(&builder->out, held_segment);
  }
}

static void put_payload(prisec_writer* out, const void* payload, size_t length) {
  if (length > 0) {
    prisec_put_byte(out, PRISEC_COAP_PAYLOAD_MARKER);
    prisec_put(out, payload, length);
  }
}

// RFC 8613, section 4.2. Observe is the only option that stands both outside and inside.
static void put_outer(prisec_coap_builder* builder, const prisec_client* client) {
  const prisec_request* request = client->exchange.request;
  const bool registers = client->grant.held && request->observe;
  prisec_coap_store_header(client->config->buffer, PRISEC_COAP_CON,
                           registers ? PRISEC_FETCH : PRISEC_POST, client->exchange.message_id,
                           sizeof request->state.token);
  // A token means nothing to the gateway, so its byte order is ours.
  prisec_put(&builder->out, &request->state.token, sizeof request->state.token);
  if (registers) {
    prisec_coap_begin_option(builder, PRISEC_COAP_OBSERVE, 0);
  }
  prisec_oscore_put_option(builder, &client->keys, &request->state.sequence);
  prisec_put_byte(&builder->out, PRISEC_COAP_PAYLOAD_MARKER);
}

static void put_inner(plaintext* text, const prisec_client* client, bool names_original) {
  const prisec_exchange* exchange = &client->exchange;
  const prisec_request* request = exchange->request;
  const bool offering = !client->grant.held;
  const bool asking = exchange->recovery.step != PRISEC_STEP_REQUEST;
  prisec_writer* out = &text->builder.out;
  text->builder.number = 0;
  if (offering || asking) {
    prisec_put_byte(out, PRISEC_POST);
    put_well_known_options(&text->builder, offering);
  } else {
    prisec_put_byte(out, request->method);
    put_request_options(text, request);
  }
  if (exchange->echo_length > 0) {
    put_extras_up_to(text, PRISEC_COAP_ECHO);
    prisec_coap_put_option(&text->builder, PRISEC_COAP_ECHO, exchange->echo, exchange->echo_length);
  }
  if (names_original && !asking) {
    put_extras_up_to(text, REPEATS);
    prisec_coap_put_option(&text->builder, (uint16_t)(REPEATS + exchange->recovery.in_doubt),
                           exchange->recovery.original, sizeof exchange->recovery.original);
  }
  put_extras_up_to(text, UINT16_MAX);
  if (offering) {
    prisec_put_byte(out, PRISEC_COAP_PAYLOAD_MARKER);
    prisec_offer_put(
        out, client->config,
        &request->state.sequence PRISEC_IF_FORWARD_SECRECY(, prisec_agreement_public_key(client)));
  } else if (asking) {
    prisec_put_byte(out, PRISEC_COAP_PAYLOAD_MARKER);
    prisec_recovery_put(out, client);
  } else {
    put_payload(out, request->payload, request->payload_length);
  }
}

PRISEC_NOINLINE prisec_status prisec_outgoing_seal(const prisec_client* client, size_t* length) {
  const prisec_config* config = client->config;
  plaintext text;
  prisec_writer* out = &text.builder.out;
  uint8_t* start = NULL;
  // If the caller has allowed a second run, a copy with no room for its original's name goes
  // without.
  for (bool names_original = client->exchange.recovery.repeating && client->grant.named;;
       names_original = false) {
    // A copy in doubt would then run, as it would on a gateway that gives no names.
    if (!names_original && client->exchange.recovery.in_doubt && client->grant.held) {
      return PRISEC_OUTCOME_UNKNOWN;
    }
    memset(&text, 0, sizeof text);
    prisec_writer_init(
        out, config->buffer + PRISEC_COAP_HEADER_SIZE,
        config->buffer_size - PRISEC_COAP_HEADER_SIZE - client->keys.cipher->tag_size);
    put_outer(&text.builder, client);
    start = out->at;
    put_inner(&text, client, names_original);
    if (!out->failed) {
      break;
    }
    if (!names_original) {
      return PRISEC_TOO_LARGE;
    }
  }
  *length = config->buffer_size - out->left;
  const prisec_partial_iv* sequence = &client->exchange.request->state.sequence;
  return prisec_oscore_seal(&client->keys, sequence, start, (size_t)(out->at - start))
             ? PRISEC_OK
             : PRISEC_CIPHER_FAILED;
}

void prisec_outgoing_send_empty(const prisec_config* config, uint8_t type, uint16_t message_id) {
  uint8_t datagram[PRISEC_COAP_HEADER_SIZE];
  prisec_coap_store_header(datagram, type, PRISEC_COAP_EMPTY, message_id, 0);
  config->send(config->user, datagram, sizeof datagram);
}
