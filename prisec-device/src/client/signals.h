// What the gateway's protection tells the client, as concise problem details (RFC 9290).
#ifndef PRISEC_CLIENT_SIGNALS_H_
#define PRISEC_CLIENT_SIGNALS_H_

#include "../wire/coap.h"

enum {
  PRISEC_SIGNAL_RENEW = 1,
  PRISEC_SIGNAL_HELD,
  PRISEC_SIGNAL_LOST,
  PRISEC_SIGNAL_BLOCKED,
  PRISEC_SIGNAL_FLOOR,
  PRISEC_SIGNAL_NOT_RUN,
  PRISEC_SIGNAL_UNKNOWN,
  PRISEC_SIGNAL_COPY_WANTED
};

typedef struct {
  uint8_t kind;
  bool has_run;
  uint16_t min_key_bits;
  const uint8_t* ticket;
#if PRISEC_FORWARD_SECRECY
  bool wants_forward_secrecy;
#endif
} prisec_signal;

static inline bool prisec_signal_is_refusal(const prisec_signal* signal) {
  return signal->kind == PRISEC_SIGNAL_BLOCKED || signal->kind == PRISEC_SIGNAL_FLOOR;
}

// Returns false for any other response, such as a resource's own problem details.
bool prisec_signal_parse(prisec_signal* signal, uint8_t code, const prisec_coap_body* body);

#endif  // PRISEC_CLIENT_SIGNALS_H_
