// A client on a mock board, in virtual time, with the test playing the gateway.
//
// Whatever a test does, the rig checks that no nonce seals two different messages, across resets
// too, and that a dropped datagram changes nothing but the failure counter.
#ifndef RIG_H_
#define RIG_H_

#include "eeprom.h"
#include "peer.h"

#define SIGNAL_ENTRY "78 1a 'tag:ubipri.org,2026:prisec'"
#define RENEW "81 c2 0101 ff a1" SIGNAL_ENTRY "a1 0001"
#define HELD "81 c2 0101 ff a1" SIGNAL_ENTRY "a2 0002 01 48 'ticket-1'"
#define LOST "81 c2 0101 ff a1" SIGNAL_ENTRY "a1 0003"
#define NOT_RUN "81 c2 0101 ff a1" SIGNAL_ENTRY "a1 0006"
#define UNKNOWN "81 c2 0101 ff a1" SIGNAL_ENTRY "a1 0007"
#define COPY_WANTED "81 c2 0101 ff a1" SIGNAL_ENTRY "a1 0008"
#define BLOCKED "83 c2 0101 ff a2 20 67 'Blocked'" SIGNAL_ENTRY "a1 0004"
#define CHALLENGE "81 d8 ef 'the-echo'"
#define TOO_MANY_FOR_5_SECONDS "9d d1 01 05"
#define OFFER_START "02 bb '.well-known' 06 'prisec' 11 3c"

// ChaCha20-Poly1305, Ascon-AEAD128 and AES-CCM-16-64-128: every size of key, nonce and tag.
extern const prisec_cipher* const rig_ciphers[];

typedef struct {
  prisec_config config;
  prisec_client client;
  prisec_reply reply;
  eeprom memory;
  uint32_t now;
  peer base;
  peer grant;
  unsigned grants;
  // Whether the gateway names its grants, unlike the first release.
  bool gives_names;
  uint64_t gateway_sequence;
  // What the client has sent: how many requests and the last one, and the same for empty messages.
  unsigned requests;
  sent_request last;
  unsigned empties;
  bytes last_empty;
  // A further check, or NULL.
  void (*after_poll)(void);
} test_rig;

extern test_rig rig;

// Erases and provisions the board, and starts the client.
void rig_start(void);
// The same, with a grant in ChaCha20-Poly1305 that one request has used.
void rig_start_granted(void);
// The same, with a gateway that names its grants.
void rig_start_named(void);
// Starts the client again, as after a reset.
prisec_status rig_reset(void);

prisec_status rig_poll(void);
prisec_status rig_wait(uint32_t milliseconds);
prisec_status rig_deliver(bytes datagram);
// Queues the request, and polls once.
void rig_send(prisec_request* request);

// The response to the last request, in its acknowledgement.
bytes rig_response(bytes plaintext);
prisec_status rig_respond(const char* plaintext);
prisec_status rig_notify(const sent_request* registration, int type, uint64_t sequence,
                         const char* plaintext);
// An unprotected error in the last request's acknowledgement.
prisec_status rig_refuse(uint8_t code);
prisec_status rig_acknowledge(void);
// Lets time pass until a request ends.
prisec_status rig_stay_silent(void);

bool rig_last_is_offer(void);
bytes rig_last_offer(void);
// Answers the last request, which must be an offer. `rest` follows the answer's four fields.
prisec_status rig_answer(const prisec_cipher* cipher, uint32_t lifetime, const char* rest);
// The name of the latest grant.
bytes rig_grant_name(void);
// Waits out the pause between offers, and answers the one that must follow.
void rig_renew(const prisec_cipher* cipher);

#endif  // RIG_H_
