// Writes the datagrams that the client sends.
#ifndef PRISEC_CLIENT_OUTGOING_H_
#define PRISEC_CLIENT_OUTGOING_H_

#include "../prisec.h"

// Whether the offer fits the buffer and the gateway's limit, whatever the sequence number and Echo.
bool prisec_outgoing_offer_fits(const prisec_config* config);

bool prisec_outgoing_is_valid(const prisec_request* request, const prisec_config* config);

// Seals the exchange's message into the buffer: the offer if there is no grant, or else the
// request, an inquiry about it or the claim of its response.
prisec_status prisec_outgoing_seal(const prisec_client* client, size_t* length);

// Sends an empty acknowledgement or reset, and leaves the buffer alone.
void prisec_outgoing_send_empty(const prisec_config* config, uint8_t type, uint16_t message_id);

#endif  // PRISEC_CLIENT_OUTGOING_H_
