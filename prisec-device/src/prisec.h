// A PRISEC client for microcontrollers: CoAP under OSCORE, in the cipher that the gateway grants.
//
// The caller owns all memory and supplies the board as callbacks. Nothing blocks: queue requests
// with prisec_send, and call prisec_poll from the main loop. No function may be called from a
// callback or an interrupt, or for one client from two threads, and none takes a NULL pointer.
//
// The API is the headers in this folder. Its subfolders are private, as are the fields marked so.
// Later releases may add fields, for which zero will be the default. So start each struct that you
// fill in from zero, as a static one or one with named initializers does, and set fields by name.
//
// For forward-secret grants, define PRISEC_FORWARD_SECRECY as 1 for the library and the application
// alike, and give `secure_random` and `x25519`. Other firmware has none of that code or memory.
#ifndef PRISEC_H_
#define PRISEC_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "client/state.h"
#include "prisec_ciphers.h"

#ifdef __cplusplus
extern "C" {
#endif

// The structs differ, so a library and an application that disagree must fail to link.
#if PRISEC_FORWARD_SECRECY
#define prisec_init prisec_init_with_forward_secrecy
#endif

// The bounds of `buffer_size`. In the least, the longest of the gateway's own replies just fits.
#define PRISEC_MIN_BUFFER_SIZE 128
#define PRISEC_MAX_BUFFER_SIZE 16384

// The least `storage_size` for prisec_provision.
#define PRISEC_MIN_STORAGE_SIZE 72

// The room that prisec_status_text needs. Use the name, since the number may grow.
#define PRISEC_STATUS_TEXT_SIZE 48

// As a `content_format`: the payload goes without one.
#define PRISEC_NO_FORMAT 0xffffU

// From prisec_sleep_time: nothing is due until a datagram comes or a request is queued.
#define PRISEC_NEVER UINT32_MAX

// The response code c.dd, such as PRISEC_CODE(2, 5) for 2.05. Errors start at PRISEC_CODE(4, 0).
#define PRISEC_CODE(c, dd) ((c) << 5 | (dd))

// The methods, as CoAP numbers them.
enum {
  PRISEC_GET = 1,
  PRISEC_POST,
  PRISEC_PUT,
  PRISEC_DELETE,
  PRISEC_FETCH,
  PRISEC_PATCH,
  PRISEC_IPATCH
};

// After a crash, the gateway goes by a request's age to tell that it has not run. Without an age
// the result is PRISEC_OUTCOME_UNKNOWN, and with too low a one the request may run twice.
enum {
  // An age is given only for a request whose sole transmission was refused. Unless the refusal was
  // forged or the datagram duplicated, that request has not run, whatever the clock says.
  PRISEC_CLOCK_UNSTATED,
  // While a request is queued, the clock runs on during sleep and is at most 3% slow.
  PRISEC_CLOCK_STEADY,
  // No age is ever given.
  PRISEC_CLOCK_STOPS
};

// One of the values below, which are grouped by who must act. An enum would take two registers.
//
// The numbers never change, so they can be logged. New ones will follow the last, whatever their
// group: compare only for equality, and take an unknown one for a failure.
typedef uint8_t prisec_status;

enum {
  PRISEC_OK,
  PRISEC_IDLE,  // a poll had nothing to report

  // The programmer.
  PRISEC_INVALID_ARGUMENT,
  PRISEC_NOT_INITIALIZED,
  PRISEC_ALREADY_QUEUED,
  PRISEC_TOO_LARGE,           // the request, or the offer of ciphers, does not fit the buffer
  PRISEC_REQUEST_CHANGED,     // in flight; sending it again would have reused a nonce
  PRISEC_UNSUPPORTED_OPTION,  // the response has a critical option that the request did not
  PRISEC_CIPHER_MISSING,      // the provisioned cipher is not in the list

  // Whoever provisions the board.
  PRISEC_STORAGE_BLANK,
  PRISEC_STORAGE_CORRUPT,  // provision a new export
  PRISEC_STORAGE_FAILED,   // a callback failed, or what was written did not stay
  PRISEC_CIPHER_FAILED,    // the board's AES or X25519 failed
  PRISEC_KEY_EXHAUSTED,    // provision a new export
  PRISEC_BAD_EXPORT,
  PRISEC_EXPORT_USED,

  // Whoever runs the gateway or the network.
  PRISEC_BLOCKED,          // the user's access level is Blocked here
  PRISEC_BELOW_FLOOR,      // the policy allows none of the ciphers, or wants forward secrecy
  PRISEC_REJECTED,         // as for a device that was removed, or exported again
  PRISEC_NO_GRANT,         // the gateway gave none, or one that this device may not take
  PRISEC_TIMEOUT,          // nothing came for a minute or more; the next request gets a new grant
  PRISEC_OUTCOME_UNKNOWN,  // the gateway cannot tell whether the request ran
  PRISEC_RESPONSE_LOST,    // the request ran, but the gateway no longer holds its response

  // Nobody: a datagram was dropped, and only the failure counter has changed.
  PRISEC_MALFORMED,
  PRISEC_OVERSIZED,
  PRISEC_UNEXPECTED,
  PRISEC_UNPROTECTED,
  PRISEC_FORGED,
  PRISEC_REPLAYED,

  // Only in a build with forward secrecy.
  PRISEC_RANDOM_FAILED,      // `secure_random` failed, or gave one byte throughout
  PRISEC_NO_FORWARD_SECRECY  // the policy or the device demands it, and the other end has none
};

// Memory that outlasts a power loss. Both callbacks return whether they succeeded, and a write
// returns once it is durable. If power fails during one, the bytes being written may hold anything,
// but no others may change.
typedef struct prisec_storage {
  bool (*read)(void* user, size_t offset, uint8_t* data, size_t length);
  bool (*write)(void* user, size_t offset, const uint8_t* data, size_t length);
  // Passed to both.
  void* user;
} prisec_storage;

// The board and what it offers. The fields up to `ciphers` are required; the rest may stay zero.
typedef struct prisec_config {
  // Sends a datagram to the gateway. One that cannot be sent counts as lost.
  void (*send)(void* user, const uint8_t* datagram, size_t length);
  // Fetches a waiting datagram and returns its length, or 0 if there is none. For one that does not
  // fit, it returns any number above `capacity`.
  size_t (*receive)(void* user, uint8_t* buffer, size_t capacity);
  // A monotonic clock, which may wrap around. See also `clock`.
  uint32_t (*milliseconds)(void* user);
  // Where prisec_provision has put the record.
  prisec_storage storage;
  // Holds one datagram at a time, whether sent or received. Up to 37 bytes surround a request's
  // path and payload.
  uint8_t* buffer;
  size_t buffer_size;
  // What the device offers, ending in NULL. It must include the cipher that was provisioned.
  const prisec_cipher* const* ciphers;

  // Only spreads retransmissions. No secret, nonce or message id depends on it.
  uint16_t (*random)(void* user);
  // Passed to `send`, `receive`, `milliseconds` and `random`.
  void* user;
  // The id, of up to 64 characters, of the profile that ranks the ciphers, if the gateway should
  // not go by the architecture.
  const char* profile;
  // In bytes. The gateway ranks the ciphers by their cost at this size.
  uint16_t typical_message_size;
  // A floor of the device's own, on top of the policy's.
  uint16_t min_key_bits;
  // Has the gateway rank by energy rather than by time.
  bool on_battery;
  // Set it if the list has a cipher around the board's AES, so that the right profile ranks.
  bool hardware_aes;
  // How far `milliseconds` can be trusted: one of PRISEC_CLOCK_UNSTATED to PRISEC_CLOCK_STOPS.
  uint8_t clock;

#if PRISEC_FORWARD_SECRECY
  // Give both functions or neither. They get `user`, and return whether they succeeded. If one
  // fails, so does the request: the client never asks for a grant without them. With them, the
  // buffer needs 67 more bytes for the same offer.
  //
  // Fills `data` from a cryptographic generator, whose state does not give away earlier output.
  bool (*secure_random)(void* user, uint8_t* data, size_t length);
  // RFC 7748's function, in constant time, on 32 bytes each. It runs twice for each grant, within
  // prisec_poll, and should wipe its own memory. The client checks for a result of all zeros.
  bool (*x25519)(void* user, uint8_t* result, const uint8_t* scalar, const uint8_t* point);
  // Refuses the grants of a gateway that is too old to make them forward-secret.
  bool needs_forward_secrecy;
#endif
} prisec_config;

// A CoAP option, with its value as it stands on the wire: an integer is big-endian.
typedef struct {
  uint16_t number;
  const void* value;
  size_t length;
} prisec_option;

// From prisec_send until it ends, a request and all that it points to must stay as they are.
typedef struct prisec_request {
  // One of PRISEC_GET to PRISEC_IPATCH.
  uint8_t method;
  // Such as "/readings?room=12". Nothing is percent-decoded.
  const char* path;
  // Not in the client's buffer: to pass a reply's payload on, copy it first.
  const void* payload;
  size_t payload_length;
  // Sent with a payload. Zero is text/plain; PRISEC_NO_FORMAT sends none.
  uint16_t content_format;
  // Further options, such as Accept or Block2, in the order of their numbers. Uri-Host, Uri-Port,
  // Observe, OSCORE, Content-Format, Echo, No-Response and the proxy options are refused.
  const prisec_option* options;
  uint8_t option_count;
  // Lets a request other than GET or FETCH be sent again when it is unknown whether it ran, or its
  // response is lost. With 15 bytes to spare in the buffer, each copy has the same idempotency key.
  bool repeatable;
  // For GET and FETCH. An observation lasts until prisec_cancel. It is registered again under each
  // new grant, and `refresh_seconds` (by default 60) after its latest reply or failure. While the
  // gateway is away, the client keeps trying at a pace of its own.
  bool observe;
  uint16_t refresh_seconds;

  prisec_request_state state;  // private
} prisec_request;

// What prisec_poll fills in. The payload lies in the buffer, and is good until the next poll.
typedef struct {
  // Whose reply or failure this is, or NULL. Unless it observes, the request has ended and is the
  // caller's again.
  prisec_request* request;
  // The gateway's verified code, or zero.
  uint8_t code;
  const uint8_t* payload;
  size_t payload_length;
  const uint8_t* options;  // private: use prisec_reply_option
  size_t options_length;   // private
  // The resource has changed, as opposed to giving its state on a registration.
  bool notification;
  // After a failure, false means that the request did not run.
  bool may_have_run;
  // With PRISEC_BELOW_FLOOR, the key size that the policy demands.
  uint16_t min_key_bits;
} prisec_reply;

// Call this first, on a prisec_client that then stays where it is and is never copied: a copy would
// reuse nonces. It checks the configuration, which must outlive the client unchanged, and reads the
// stored record. It sends and writes nothing, and after a failure neither does the client.
prisec_status prisec_init(prisec_client* client, const prisec_config* config);

// Queues a request, whose reply or failure then comes from prisec_poll. Requests go out one at a
// time, in order, after a grant if one is needed. Any result but PRISEC_OK queues nothing.
prisec_status prisec_send(prisec_client* client, prisec_request* request);

// Takes in at most one datagram, and sends what is due. If it sets `reply->request`, the result is
// that request's: PRISEC_OK for a verified response, whatever its code, or else why there is none.
// Otherwise the result is PRISEC_IDLE, or why a datagram was dropped.
prisec_status prisec_poll(prisec_client* client, prisec_reply* reply);

// How many milliseconds the device may sleep before it polls, unless a datagram comes; or
// PRISEC_NEVER. Keep the client in RAM meanwhile, since each new start writes to storage.
uint32_t prisec_sleep_time(const prisec_client* client);

// Ends an observation, or takes a request back, without a reply. It may still run, if it was sent.
void prisec_cancel(prisec_client* client, prisec_request* request);

// Call this after a move to another network, where the policy may demand a stronger cipher. Nothing
// more is sent under the old grant, and the gateway is asked about a request that was in flight.
void prisec_network_changed(prisec_client* client);

// Finds the reply's first option with this number. Its value is good until the next poll.
bool prisec_reply_option(const prisec_reply* reply, uint16_t number, prisec_option* option);

// The cipher of the current grant, or NULL. It is for display: the gateway alone chooses.
const prisec_cipher* prisec_granted_cipher(const prisec_client* client);

#if PRISEC_FORWARD_SECRECY
// Whether there is a grant, and its traffic stays secret from whoever later takes the stored
// record.
bool prisec_is_forward_secret(const prisec_client* client);
#endif

// How many datagrams have been dropped since prisec_init. Anyone on the network can raise it.
uint32_t prisec_failures(const prisec_client* client);

// Copies a few words on a status into `text`, and returns it. They are for people, and may change.
// It copies so that an AVR can keep them in flash.
char* prisec_status_text(prisec_status status, char text[PRISEC_STATUS_TEXT_SIZE]);

// Stores the line that `prisec device export --format c` wrote, with its counter at zero. The
// record takes up to `storage_size` bytes: the more, the less each wears.
//
// An export is good for one board, once, so never compile it into firmware. Where storage shows
// that it has been provisioned before, the result is PRISEC_EXPORT_USED and nothing changes.
prisec_status prisec_provision(const prisec_storage* storage, size_t storage_size, const char* line,
                               size_t length);

#ifdef __cplusplus
}
#endif

#endif  // PRISEC_H_
