// Sees one request through, with the offers, repeats and retransmissions that it takes.
//
// Here and in the code above it, a step that ends a request sets `reply->request` and returns that
// request's result. Any other step returns PRISEC_IDLE.
#ifndef PRISEC_CLIENT_EXCHANGE_H_
#define PRISEC_CLIENT_EXCHANGE_H_

#include "../prisec.h"

enum {
  PRISEC_PHASE_READY,  // a new message is due
  PRISEC_PHASE_SENT,
  PRISEC_PHASE_ACKNOWLEDGED,  // a separate response is to come
  PRISEC_PHASE_ORPHANED       // the keys are gone, and no response can be read
};

// Starts the next exchange, or sends what is due in the current one.
prisec_status prisec_exchange_advance(prisec_client* client, prisec_reply* reply);

// The milliseconds until prisec_exchange_advance has something to do.
uint32_t prisec_exchange_time_left(const prisec_client* client);

void prisec_exchange_acknowledge(prisec_client* client);

// Has the next step send a new message, or gives up with `otherwise` after too many setbacks.
prisec_status prisec_exchange_repeat(prisec_client* client, prisec_reply* reply,
                                     prisec_status otherwise);

// No verified response will come. Gets a new grant, to ask what became of the request or to repeat
// the message.
prisec_status prisec_exchange_recover(prisec_client* client, prisec_reply* reply);

// The request may have run, and nothing more can be learned. Repeats it if that is allowed.
prisec_status prisec_exchange_stop_asking(prisec_client* client, prisec_reply* reply,
                                          prisec_status otherwise);

// Whether the message is an offer, inquiry or claim on behalf of a request that may have run.
bool prisec_exchange_is_recovering(const prisec_client* client);

// The gateway cannot serve a recovery just now. Starts again with an offer, after a growing pause.
prisec_status prisec_exchange_postpone(prisec_client* client, prisec_reply* reply);

// A request has been queued, and should not wait for an observation's long interval to pass.
void prisec_exchange_hurry(prisec_client* client);

// Hands a result to the caller. The request may be the exchange's, or an observation.
prisec_status prisec_exchange_finish(prisec_client* client, prisec_request* request,
                                     prisec_reply* reply, prisec_status status);

#endif  // PRISEC_CLIENT_EXCHANGE_H_
