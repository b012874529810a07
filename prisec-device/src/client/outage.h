// Paces a device that has observations while the gateway is away: soon enough to be back just after
// a restart, and ever more rarely and at odd times, so that a fleet does not return all at once.
#ifndef PRISEC_CLIENT_OUTAGE_H_
#define PRISEC_CLIENT_OUTAGE_H_

#include "../prisec.h"

// The gateway has said that it stops. Holds the next offer back for 1 to 3 seconds.
void prisec_outage_announced(prisec_client* client);

// A message has timed out. That is an outage if an observation is wanted.
void prisec_outage_noticed(prisec_client* client);

// The milliseconds until the next attempt, during an outage.
uint16_t prisec_outage_interval(const prisec_client* client);

// Counts an interval that has passed.
void prisec_outage_lengthen(prisec_client* client, uint16_t milliseconds);

#endif  // PRISEC_CLIENT_OUTAGE_H_
