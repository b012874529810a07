#include "keys.h"

#include <string.h>

#include "../crypto/aead.h"
#include "../crypto/bytes.h"
#include "../crypto/hkdf.h"
#include "../crypto/platform.h"
#include "agreement.h"
#include "counter.h"
#include "offer.h"
#include "oscore.h"
#include "timer.h"

// The gateway's limits, less a margin for the messages of one exchange.
#define MAX_MESSAGES ((UINT32_C(1) << 20) - 256)
#define MAX_FAILURES (UINT32_C(1) << 20)
#define MAX_FAILURES_WITH_SHORT_TAG (UINT32_C(1) << 14)

// A grant is renewed after seven eighths of its lifetime, and well within the clock's range.
#define USABLE_MILLISECONDS_PER_SECOND 875
#define MAX_LIFETIME_SECONDS (UINT32_C(1) << 21)

// Makes the keys those of the base context, still to be derived.
static PRISEC_NOINLINE prisec_status load(prisec_client* client) {
  const prisec_config* config = client->config;
  prisec_oscore* keys = &client->keys;
  prisec_record record;
  prisec_status status = prisec_record_load(&config->storage, &record);
  if (status == PRISEC_OK) {
    status = prisec_counter_attach(&client->counter, &config->storage, &record);
  }
  if (status == PRISEC_OK) {
    keys->cipher = prisec_cipher_find(config->ciphers, (int32_t)load_be32(record.cipher));
    keys->sender_id_length = record.sender_id_length;
    memcpy(keys->sender_id, record.sender_id, sizeof record.sender_id);
    memcpy(prisec_oscore_secret(keys), record.secret, sizeof record.secret);
    status = keys->cipher == NULL ? PRISEC_CIPHER_MISSING : PRISEC_OK;
  }
  prisec_wipe(&record, sizeof record);
  return status;
}

prisec_status prisec_keys_open(prisec_client* client) {
  const prisec_status status = load(client);
  if (status == PRISEC_OK) {
    // The gateway would take a message id from before the reset for a duplicate. A board's random
    // source is no help, since many give the same numbers after each reset.
    prisec_partial_iv first;
    prisec_partial_iv_set(&first, client->counter.next);
    client->next_message_id = prisec_oscore_noise(&client->keys, &first);
  }
  prisec_keys_drop(client);
  return status;
}

prisec_status prisec_keys_next_sequence(prisec_client* client, prisec_partial_iv* sequence) {
  uint32_t* next = &client->grant.next_sequence;
  if (!client->grant.held) {
    prisec_status status = load(client);
    if (status == PRISEC_OK) {
      status = prisec_counter_reserve(&client->counter);
    }
    if (status != PRISEC_OK) {
      prisec_keys_drop(client);
      return status;
    }
    prisec_oscore_derive(&client->keys);
    next = &client->counter.next;
  }
  prisec_partial_iv_set(sequence, (*next)++);
  return PRISEC_OK;
}

static void hold(prisec_client* client, const prisec_answer* answer) {
  prisec_grant* grant = &client->grant;
  grant->held = true;
  grant->failures_before = client->failures;
  if (answer->name != NULL) {
    grant->named = true;
    memcpy(grant->name, answer->name, sizeof grant->name);
  }
  uint32_t seconds = answer->lifetime_seconds;
  seconds = seconds < MAX_LIFETIME_SECONDS ? seconds : MAX_LIFETIME_SECONDS;
  prisec_timer_start(&grant->lifetime, client, seconds * USABLE_MILLISECONDS_PER_SECOND);
}

#if PRISEC_FORWARD_SECRECY
// Replaces the base secret with that of a forward-secret grant, for an `info` in two parts.
static PRISEC_NOINLINE bool agree(prisec_client* client, const uint8_t* gateway_key,
                                  const uint8_t* info, size_t length, const uint8_t* more,
                                  size_t more_length) {
  uint8_t* secret = prisec_oscore_secret(&client->keys);
  uint8_t input[PRISEC_SECRET_SIZE + PRISEC_X25519_SIZE];
  const bool agreed = prisec_agreement_finish(client, gateway_key, input + PRISEC_SECRET_SIZE);
  if (agreed) {
    memcpy(input, secret, PRISEC_SECRET_SIZE);
    prisec_hkdf hkdf;
    prisec_hkdf_start(&hkdf, NULL, 0, input, sizeof input);
    prisec_hkdf_info(&hkdf, info, length);
    prisec_hkdf_info(&hkdf, more, more_length);
    prisec_hkdf_finish(&hkdf, secret, PRISEC_SECRET_SIZE);
  }
  prisec_wipe(input, sizeof input);
  return agreed;
}
#endif

// Leaves the grant's cipher, id and secret in the keys.
static PRISEC_NOINLINE prisec_status take_answer(prisec_client* client, const uint8_t* payload,
                                                 size_t size) {
  const prisec_config* config = client->config;
  // The derivation needs the room that the datagram's header took.
  payload = memmove(config->buffer, payload, size);
  prisec_answer answer;
  if (!prisec_answer_parse(&answer, payload, size)) {
    return PRISEC_NO_GRANT;
  }
  const prisec_cipher* cipher = prisec_cipher_find(config->ciphers, answer.cipher);
  if (cipher == NULL || 8U * cipher->key_size < config->min_key_bits) {
    return PRISEC_NO_GRANT;
  }
#if PRISEC_FORWARD_SECRECY
  const uint8_t* own_key = prisec_agreement_public_key(client);
  const bool has_both_keys = own_key != NULL && answer.public_key != NULL;
  if (config->needs_forward_secrecy && !has_both_keys) {
    return PRISEC_NO_FORWARD_SECRECY;
  }
  client->grant.forward_secret = has_both_keys;
#endif
  hold(client, &answer);
  // What goes before the answer in the derivation is written behind it in the buffer.
  uint8_t* info = config->buffer + size;
  prisec_writer out;
  prisec_writer_init(&out, info, config->buffer_size - size);
  prisec_grant_info_put(&out, config, &client->exchange.request->state.sequence,
                        size PRISEC_IF_FORWARD_SECRECY(, own_key, has_both_keys));
  const prisec_status status = out.failed ? PRISEC_TOO_LARGE : load(client);
  if (status == PRISEC_OK) {
    prisec_oscore* keys = &client->keys;
    const size_t info_length = (size_t)(out.at - info);
#if PRISEC_FORWARD_SECRECY
    if (!has_both_keys) {
      prisec_oscore_replace_secret(keys, info, info_length, payload, size);
    } else if (!agree(client, answer.public_key, info, info_length, payload, size)) {
      return PRISEC_NO_GRANT;
    }
#else
    prisec_oscore_replace_secret(keys, info, info_length, payload, size);
#endif
    keys->cipher = cipher;
    keys->sender_id_length = PRISEC_GRANT_ID_SIZE;
    memcpy(keys->sender_id, answer.sender_id, PRISEC_GRANT_ID_SIZE);
  }
  return status;
}

prisec_status prisec_keys_accept_grant(prisec_client* client, const uint8_t* payload,
                                       size_t length) {
  prisec_keys_drop(client);
  const prisec_status status = take_answer(client, payload, length);
  prisec_agreement_end(client);
  if (status == PRISEC_OK) {
    prisec_oscore_derive(&client->keys);
    client->outage_seconds = 0;
  } else {
    prisec_keys_drop(client);
  }
  return status;
}

uint32_t prisec_keys_time_left(const prisec_client* client) {
  const prisec_grant* grant = &client->grant;
  const uint32_t max_failures = client->keys.cipher->tag_size < PRISEC_MAX_TAG_SIZE
                                    ? MAX_FAILURES_WITH_SHORT_TAG
                                    : MAX_FAILURES;
  const bool spent = grant->outdated || grant->next_sequence >= MAX_MESSAGES ||
                     client->failures - grant->failures_before >= max_failures;
  return spent ? 0 : prisec_timer_left(&grant->lifetime, client);
}

void prisec_keys_drop(prisec_client* client) {
  prisec_wipe(&client->keys, sizeof client->keys);
  memset(&client->grant, 0, sizeof client->grant);
  for (prisec_request* request = client->queue; request != NULL; request = request->state.next) {
    if (request->state.observing) {
      request->state.refresh.length = 0;
    }
    request->state.bound = false;
    request->state.observing = false;
  }
}
