// The rig with a board that makes forward-secret grants, on libsodium's X25519.
//
// After each poll it checks that the client's memory holds no shared result, and no private key but
// that of an offer in flight; and that no offer goes out without a key.
#ifndef KEYED_RIG_H_
#define KEYED_RIG_H_

#include "rig.h"

enum { LOW_ORDER_POINTS = 14, KEYED_BUFFER_SIZE = 256 };

typedef struct {
  // What the board's generator gives next, if it has a length. Otherwise each draw is new.
  bytes next_random;
  bool random_fails;
  bool x25519_fails;
  // Whether X25519 gives zeros for a point of low order, as the RFC's does, or fails.
  bool x25519_gives_zeros;
  unsigned draws;
  unsigned multiplications;
  // The latest scalar that the client used, and the latest result with a gateway's key.
  bytes private_key;
  bytes shared;
} keyed_board;

extern keyed_board keyed;

void keyed_start(void);

// Zeros for a point of low order.
bytes keyed_x25519(bytes scalar, bytes point);
bytes keyed_low_order_point(size_t index);
// The public key in the last request, which must be an offer with one.
bytes keyed_offered_key(void);

// Answers the last offer with the key of RFC 7748's Bob, or with any bytes in its place.
prisec_status keyed_answer(const prisec_cipher* cipher, uint32_t lifetime);
prisec_status keyed_answer_with(const prisec_cipher* cipher, uint32_t lifetime, bytes public_key);

// Whether eight bytes from the middle of the secret are in the client or its buffer.
bool keyed_client_holds(bytes secret);

#endif  // KEYED_RIG_H_
