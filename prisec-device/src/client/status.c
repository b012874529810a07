#include "../crypto/platform.h"
#include "../prisec.h"

// One string for each status, in their order, and one for all other values.
static const char texts[] PRISEC_FLASH =
    "ok\0"
    "idle\0"
    "invalid argument\0"
    "the client is not initialized\0"
    "the request is already queued\0"
    "the message is too large for the buffer\0"
    "the request changed while in flight\0"
    "the response has an unexpected critical option\0"
    "the provisioned cipher is not compiled in\0"
    "storage is blank: provision the device\0"
    "storage is corrupt: provision a new export\0"
    "storage has failed\0"
    "the cipher has failed\0"
    "the key is used up: provision a new export\0"
    "not an export, or a damaged one\0"
    "this export has been used: make a new one\0"
    "the user is Blocked here\0"
    "the offer is below the floor here\0"
    "the gateway does not accept this device's key\0"
    "the gateway gave no usable grant\0"
    "no response from the gateway\0"
    "unknown whether the request ran\0"
    "the request ran, but its response is lost\0"
    "malformed datagram\0"
    "datagram too large for the buffer\0"
    "unexpected datagram\0"
    "unprotected datagram\0"
    "forged datagram\0"
    "replayed datagram\0"
#if PRISEC_FORWARD_SECRECY
    "the source of randomness has failed\0"
    "one end demands forward secrecy, one lacks it\0"
#endif
    "unknown status";

char* prisec_status_text(prisec_status status, char text[PRISEC_STATUS_TEXT_SIZE]) {
  const char* next = texts;
  for (unsigned index = 0; index <= status && next < texts + sizeof texts; index++) {
    char* out = text;
    do {
      *out = PRISEC_FLASH_8(next++);
    } while (*out++ != '\0');
  }
  return text;
}
