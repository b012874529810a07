// The payloads of a grant request and of its response.
#ifndef PRISEC_CLIENT_OFFER_H_
#define PRISEC_CLIENT_OFFER_H_

#include "../prisec.h"
#include "../wire/cursor.h"

enum { PRISEC_GRANT_ID_SIZE = 4 };

typedef struct {
  int32_t cipher;
  uint32_t lifetime_seconds;
  const uint8_t* sender_id;
  const uint8_t* name;  // or NULL
#if PRISEC_FORWARD_SECRECY
  const uint8_t* public_key;  // or NULL
#endif
} prisec_answer;

// The nonce is the request's sequence number. The two together are longest if that has four bytes.
// The public key may be NULL.
void prisec_offer_put(prisec_writer* out, const prisec_config* config,
                      const prisec_partial_iv* sequence
                          PRISEC_IF_FORWARD_SECRECY(, const uint8_t* public_key));

bool prisec_answer_parse(prisec_answer* answer, const uint8_t* payload, size_t length);

// Writes ["PRISEC-GRANT-1", offer, answer], all but the answer's own bytes. If the keys were
// `agreed`, the label is "PRISEC-GRANT-2".
void prisec_grant_info_put(
    prisec_writer* out, const prisec_config* config, const prisec_partial_iv* sequence,
    size_t answer_length PRISEC_IF_FORWARD_SECRECY(, const uint8_t* public_key, bool agreed));

#endif  // PRISEC_CLIENT_OFFER_H_
