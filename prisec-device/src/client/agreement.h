// The device's half of the X25519 exchange that makes a grant forward-secret.
//
// The key pair lies in the exchange, so whatever ends that erases it: a result, a timeout or
// prisec_cancel. Without PRISEC_FORWARD_SECRECY, the calls that remain compile to nothing.
#ifndef PRISEC_CLIENT_AGREEMENT_H_
#define PRISEC_CLIENT_AGREEMENT_H_

#include "../prisec.h"

#if PRISEC_FORWARD_SECRECY

// Half a configuration must not pass for one that does without.
bool prisec_agreement_is_valid(const prisec_config* config);

// Makes a key pair if the exchange's next message is an offer that needs one.
prisec_status prisec_agreement_begin(prisec_client* client);

// The key that belongs in the exchange's offer, or NULL if the board makes none.
const uint8_t* prisec_agreement_public_key(const prisec_client* client);

// Writes the shared result, which the caller must wipe even after a failure, and erases the private
// key. Returns false unless the result is fit for use.
bool prisec_agreement_finish(prisec_client* client, const uint8_t* gateway_key, uint8_t* shared);

// Erases the key pair. No answer to its offer is taken any more.
void prisec_agreement_end(prisec_client* client);

#else

#define prisec_agreement_is_valid(config) true
#define prisec_agreement_begin(client) PRISEC_OK
#define prisec_agreement_end(client) ((void)0)

#endif
#endif  // PRISEC_CLIENT_AGREEMENT_H_
