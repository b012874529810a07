// Firmware that does with the client what its serial line tells it. It calls the whole API but
// prisec_provision and prisec_status_text, so its size bounds the client's.
//
// A command is a text frame with a letter, then a path and a payload that a zero byte parts.
// A report is a text frame with the fields of `report`, then the payload.
#include <string.h>

#include "board.h"
#include "prisec_slip.h"

#ifndef FIRMWARE_CLOCK
#define FIRMWARE_CLOCK PRISEC_CLOCK_UNSTATED
#endif

static const prisec_cipher* const ciphers[] = {FIRMWARE_CIPHERS, NULL};

static prisec_client client;
static prisec_request request;
static prisec_request inbox = {
    .method = PRISEC_GET, .path = "/inbox", .observe = true, .refresh_seconds = 900};
static uint8_t buffer[FIRMWARE_BUFFER_SIZE];
static char command[FIRMWARE_BUFFER_SIZE - 112];

static void send_datagram(void* user, const uint8_t* datagram, size_t length) {
  prisec_slip_send(board_put, user, datagram, length);
}

static size_t receive_datagram(void* user, uint8_t* frame, size_t capacity) {
  const size_t length =
      board_has_input() ? prisec_slip_receive(board_get, user, frame, capacity) : 0;
  if (length == 0 || length > sizeof command || frame[0] != PRISEC_SLIP_TEXT) {
    return length;
  }
  memset(command, 0, sizeof command);
  memcpy(command, frame + 1, length - 1);
  return 0;
}

static const prisec_config config = {.send = send_datagram,
                                     .receive = receive_datagram,
                                     .milliseconds = board_milliseconds,
                                     .storage = {board_read, board_write, NULL},
                                     .buffer = buffer,
                                     .buffer_size = sizeof buffer,
                                     .ciphers = ciphers,
#if PRISEC_FORWARD_SECRECY
                                     .secure_random = board_random,
                                     .x25519 = board_x25519,
                                     .needs_forward_secrecy = true,
#endif
                                     .clock = FIRMWARE_CLOCK};

static void report(uint8_t subject, prisec_status status, const prisec_reply* reply) {
  enum { CONTENT_FORMAT = 12, FIELDS = 9 };
  const prisec_cipher* cipher = prisec_granted_cipher(&client);
  prisec_option format;
  const bool has_format = prisec_reply_option(reply, CONTENT_FORMAT, &format);
  if (reply->payload_length > 0) {
    memmove(buffer + FIELDS, reply->payload, reply->payload_length);
  }
  buffer[0] = PRISEC_SLIP_TEXT;
  buffer[1] = subject;
  buffer[2] = (uint8_t)status;
  buffer[3] = reply->code;
  buffer[4] = reply->may_have_run;
  buffer[5] = has_format;
  buffer[6] = cipher == NULL ? 0 : (uint8_t)cipher->id;
  buffer[7] = (uint8_t)prisec_failures(&client);
  buffer[8] = prisec_sleep_time(&client) > 0;
  send_datagram(NULL, buffer, FIELDS + reply->payload_length);
}

static prisec_status obey(char letter) {
  if (letter == 'o') {
    return prisec_send(&client, &inbox);
  }
  if (letter == 'c') {
    prisec_cancel(&client, &inbox);
    return PRISEC_OK;
  }
  if (letter == 'n') {
    prisec_network_changed(&client);
    return PRISEC_OK;
  }
  request.method = letter == 'g' ? PRISEC_GET : PRISEC_POST;
  request.repeatable = letter == 'r';
  request.path = command + 1;
  request.payload = request.path + strlen(request.path) + 1;
  request.payload_length = strlen(request.payload);
  return prisec_send(&client, &request);
}

int main(void) {
  board_start();
  prisec_reply reply;
  memset(&reply, 0, sizeof reply);
  report('i', prisec_init(&client, &config), &reply);
  for (;;) {
    const prisec_status status = prisec_poll(&client, &reply);
    if (status == PRISEC_NOT_INITIALIZED) {
      receive_datagram(NULL, buffer, sizeof buffer);
    } else if (reply.request != NULL) {
      report(reply.request == &inbox ? 'o' : 'r', status, &reply);
    } else if (status != PRISEC_IDLE) {
      report('d', status, &reply);
    }
    if (command[0] != 0 && reply.request == NULL) {
      report('c', obey(command[0]), &reply);
      command[0] = 0;
    }
  }
}
