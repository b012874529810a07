// What the client remembers of a request that must not run twice, so that it can ask about it.
#ifndef PRISEC_CLIENT_RECOVERY_H_
#define PRISEC_CLIENT_RECOVERY_H_

#include "../prisec.h"
#include "../wire/cursor.h"

// What goes out under a grant.
enum { PRISEC_STEP_REQUEST, PRISEC_STEP_INQUIRY, PRISEC_STEP_CLAIM };

// Whether a second copy of the request can do no harm, whatever the caller has allowed.
bool prisec_is_harmless(const prisec_request* request);

// Call this just before the first transmission of each message that carries the request itself.
void prisec_recovery_note(prisec_client* client);

// Writes the payload of an inquiry or a claim. It is the same for as long as the grant is.
void prisec_recovery_put(prisec_writer* out, const prisec_client* client);

#endif  // PRISEC_CLIENT_RECOVERY_H_
