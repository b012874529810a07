// Acts on a verified response: a challenge, a grant, a signal, or the resource's own.
#ifndef PRISEC_CLIENT_RESPONSE_H_
#define PRISEC_CLIENT_RESPONSE_H_

#include "../prisec.h"
#include "../wire/coap.h"

typedef struct {
  prisec_request* request;
  bool follows_another;
  bool non_confirmable;
  uint8_t code;
  prisec_coap_body body;
} prisec_response;

// Returns as a step of an exchange does.
prisec_status prisec_response_handle(prisec_client* client, const prisec_response* response,
                                     prisec_reply* reply);

#endif  // PRISEC_CLIENT_RESPONSE_H_
