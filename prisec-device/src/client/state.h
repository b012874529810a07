// The client's memory. It is declared so that callers can allocate a prisec_client. That name is
// all that is public here: fields, sizes and the other types may change in any release.
#ifndef PRISEC_CLIENT_STATE_H_
#define PRISEC_CLIENT_STATE_H_

#include <stdbool.h>
#include <stdint.h>

#include "../prisec_ciphers.h"

#ifndef PRISEC_FORWARD_SECRECY
#define PRISEC_FORWARD_SECRECY 0
#endif

// For the parameters and arguments that other firmware must not pay for.
#if PRISEC_FORWARD_SECRECY
#define PRISEC_IF_FORWARD_SECRECY(...) __VA_ARGS__
#else
#define PRISEC_IF_FORWARD_SECRECY(...)
#endif

enum {
  PRISEC_MAX_ID_SIZE = 6,
  PRISEC_PARTIAL_IV_SIZE = 5,
  PRISEC_ECHO_SIZE = 8,
  PRISEC_TICKET_SIZE = 8,
  PRISEC_GRANT_NAME_SIZE = 8,
  PRISEC_MESSAGE_NAME_SIZE = 12,  // its grant's name, and its sequence number
  PRISEC_SHORTEST_TAG_SIZE = 8,
  PRISEC_X25519_SIZE = 32
};

// Kept as a start and a length, so that the clock may wrap around. Zeroed, it has run out.
typedef struct {
  uint32_t start;
  uint32_t length;
} prisec_timer;

// Padded with leading zeros, so that memcmp orders two of them. One that is absent has no length.
typedef struct {
  uint8_t bytes[PRISEC_PARTIAL_IV_SIZE];
  uint8_t length;
} prisec_partial_iv;

// An OSCORE context. The gateway's id is always empty.
typedef struct {
  const prisec_cipher* cipher;
  uint8_t sender_id_length;
  uint8_t sender_id[PRISEC_MAX_ID_SIZE];
  uint8_t common_iv[PRISEC_MAX_NONCE_SIZE];
  uint8_t sender_key[PRISEC_MAX_KEY_SIZE];
  uint8_t recipient_key[PRISEC_MAX_KEY_SIZE];
} prisec_oscore;

// Where a record's counter is stored, and to which secret it belongs.
typedef struct {
  const struct prisec_storage* storage;
  uint32_t fingerprint;
  uint8_t count;
} prisec_slots;

// The base context's sequence numbers. Storage has reserved those from `next` up to `limit`.
typedef struct {
  prisec_slots slots;
  uint32_t next;
  uint32_t limit;
  uint16_t block;
} prisec_counter;

typedef struct {
  bool held;
  bool outdated;  // the exchange in flight may finish, but no other starts
  bool named;
  uint32_t next_sequence;
  uint32_t failures_before;
  prisec_timer lifetime;  // from the arrival of the answer
  uint8_t name[PRISEC_GRANT_NAME_SIZE];
#if PRISEC_FORWARD_SECRECY
  bool forward_secret;
#endif
} prisec_grant;

// For the offer in flight, and all zeros at any other time.
typedef struct {
  bool made;
  uint8_t private_key[PRISEC_X25519_SIZE];
  uint8_t public_key[PRISEC_X25519_SIZE];
} prisec_key_pair;

// The latest message that carried the request, and how far the search for its fate has come.
typedef struct {
  uint8_t step;
  bool may_inquire;
  uint8_t clock;   // how far its age can be trusted
  bool repeating;  // `original` may have run, and another copy goes out
  bool in_doubt;   // only the gateway wants that copy, which runs only where copies are dropped
  uint32_t sent_at;
  uint8_t subject[PRISEC_MESSAGE_NAME_SIZE];  // the message's name, or the ticket for its response
  uint8_t original[PRISEC_MESSAGE_NAME_SIZE];
} prisec_recovery;

// The work on the request whose turn it is.
typedef struct {
  struct prisec_request* request;
  uint8_t phase;
  uint8_t silent_seconds;  // since the message was first sent; zero until it is sent again
  uint8_t reminders;       // inquiries that followed an acknowledgement
  uint8_t setbacks;
  bool may_have_run;  // whatever becomes of the latest message
  uint8_t echo_length;
  uint16_t message_id;
  prisec_timer timer;
  uint8_t echo[PRISEC_ECHO_SIZE];
  uint8_t tag[PRISEC_SHORTEST_TAG_SIZE];
  prisec_recovery recovery;
#if PRISEC_FORWARD_SECRECY
  prisec_key_pair key_pair;
#endif
} prisec_exchange;

typedef struct {
  struct prisec_request* next;
  bool bound;  // `token` and `sequence` are those of a message under the current keys
  bool answered;
  bool observing;
  uint16_t token;
  prisec_partial_iv sequence;
  uint8_t newest[PRISEC_PARTIAL_IV_SIZE];
  prisec_timer refresh;
} prisec_request_state;

typedef struct {
  const struct prisec_config* config;
  struct prisec_request* queue;
  uint16_t next_message_id;
  uint8_t outage_seconds;  // roughly, up to a limit; zero again with the next grant
  prisec_exchange exchange;
  prisec_grant grant;
  uint32_t failures;
  prisec_timer offer_pause;
  prisec_counter counter;
  // The grant's, or the base context's while there is no grant: never both, to save RAM.
  prisec_oscore keys;
} prisec_client;

#endif  // PRISEC_CLIENT_STATE_H_
