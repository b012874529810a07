// The gateway's half of OSCORE. It shares only the ciphers and HKDF with the client.
#ifndef PEER_H_
#define PEER_H_

#include "check.h"

enum { CON, NON, ACK, RST };

#define NO_PARTIAL_IV UINT64_MAX

typedef struct {
  const prisec_cipher* cipher;
  bytes device_id;
  bytes secret;
} peer;

// A request, taken apart.
typedef struct {
  bytes datagram;
  uint8_t outer_code;
  uint16_t id;
  bytes token;
  bool outer_observe;
  bytes partial_iv;
  uint64_t sequence;
  bytes kid;
  bytes ciphertext;
  // Once opened.
  peer context;
  bytes plaintext;
} sent_request;

sent_request peer_parse(bytes datagram);
void peer_open(const peer* context, sent_request* request);
bytes peer_header(int type, uint8_t code, uint16_t id, bytes token);
bytes peer_respond(const sent_request* request, int type, uint16_t id, uint64_t sequence,
                   bytes plaintext);
bytes peer_grant_secret(const peer* base, bytes offer, bytes answer);
bytes peer_agreed_secret(const peer* base, bytes shared, bytes offer, bytes answer);
bytes cbor_integer(int64_t value);

#endif  // PEER_H_
