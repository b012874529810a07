// The requests that the client holds, in a list that runs through the caller's memory.
#ifndef PRISEC_CLIENT_QUEUE_H_
#define PRISEC_CLIENT_QUEUE_H_

#include "../prisec.h"

static inline bool prisec_is_safe(const prisec_request* request) {
  return request->method == PRISEC_GET || request->method == PRISEC_FETCH;
}

// The caller's first option with this number, or NULL.
const prisec_option* prisec_request_option(const prisec_request* request, uint16_t number);

// The link that points to this request, or else the one at the end, which points to nothing.
prisec_request** prisec_queue_link(prisec_client* client, const prisec_request* request);

// The request whose responses come with this token, or NULL.
prisec_request* prisec_queue_find(const prisec_client* client, uint16_t token);

// Ends a request's turn. An observation goes to the back and waits; any other request leaves.
void prisec_queue_retire(prisec_client* client, prisec_request* request);

void prisec_queue_remove(prisec_client* client, prisec_request* request);

#endif  // PRISEC_CLIENT_QUEUE_H_
