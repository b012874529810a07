// Datagrams over a serial line, in SLIP frames (RFC 1055), for a board with no network of its own.
// `prisec-serial bridge` is the other end. On an Arduino, use prisec::SerialLink instead.
#ifndef PRISEC_SLIP_H_
#define PRISEC_SLIP_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Starts a line for people, which the bridge prints. No CoAP message starts so.
#define PRISEC_SLIP_TEXT 0x0a

// Starts a frame, and ends it.
#define PRISEC_SLIP_END 0xc0

// Writes a byte to the line.
typedef void prisec_slip_put(void* user, uint8_t byte);

// Returns a byte, or a negative number if none has come after a short wait.
typedef int prisec_slip_get(void* user);

// Writes one frame. Call it from a client's `send`.
void prisec_slip_send(prisec_slip_put* put, void* user, const uint8_t* datagram, size_t length);

// Reads one frame, and returns what a client's `receive` does. Call it once a byte is waiting. A
// frame that stalls is lost, since the buffer cannot hold half of one while the client sends.
size_t prisec_slip_receive(prisec_slip_get* get, void* user, uint8_t* buffer, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif  // PRISEC_SLIP_H_
