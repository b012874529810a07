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
} prisec_answer;

// The nonce is the request's sequence number. The two together are longest if that has four bytes.
void prisec_offer_put(prisec_writer* out, const prisec_config* config,
                      const prisec_partial_iv* sequence);

bool prisec_answer_parse(prisec_answer* answer, const uint8_t* payload, size_t length);

// Writes ["PRISEC-GRANT-1", offer, answer], all but the answer's own bytes.
void prisec_grant_info_put(prisec_writer* out, const prisec_config* config,
                           const prisec_partial_iv* sequence, size_t answer_length);

#endif  // PRISEC_CLIENT_OFFER_H_
