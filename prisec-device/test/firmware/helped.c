// Firmware around the helpers. Its serial line gives it orders, and stands in for its flash.
//
// An order is a text frame with a letter and some text. Reports have the form of remote.c's.
#include <string.h>

#include "board.h"
#include "prisec_commands.h"
#include "prisec_download.h"
#include "prisec_slip.h"

enum { FIELDS = 9 };
enum { PROGRESS_AT = BOARD_STORAGE_SIZE, COMMANDS_AT = PROGRESS_AT + PRISEC_DOWNLOAD_STORAGE_SIZE };

static const prisec_cipher* const ciphers[] = {&prisec_chacha20_poly1305, NULL};

static prisec_client client;
static uint8_t buffer[FIRMWARE_BUFFER_SIZE];
static char order[24];
static char text[sizeof order];

static void send_datagram(void* user, const uint8_t* datagram, size_t length) {
  prisec_slip_send(board_put, user, datagram, length);
}

static size_t receive_datagram(void* user, uint8_t* frame, size_t capacity) {
  const size_t length =
      board_has_input() ? prisec_slip_receive(board_get, user, frame, capacity) : 0;
  const bool is_order = length > 0 && length <= sizeof order && frame[0] == PRISEC_SLIP_TEXT;
  if (is_order) {
    memcpy(order, frame + 1, length - 1);
  }
  return is_order ? 0 : length;
}

// The payload is a number of four bytes, then the data.
static void report(uint8_t subject, uint8_t status, uint8_t code, uint32_t number,
                   const uint8_t* data, size_t length) {
  memmove(buffer + FIELDS + sizeof number, data, length);
  memset(buffer, 0, FIELDS);
  buffer[0] = PRISEC_SLIP_TEXT;
  buffer[1] = subject;
  buffer[2] = status;
  buffer[3] = code;
  memcpy(buffer + FIELDS, &number, sizeof number);
  send_datagram(NULL, buffer, FIELDS + sizeof number + length);
}

static bool write_block(void* user, uint32_t offset, const uint8_t* data, size_t length) {
  (void)user;
  report('o', PRISEC_OK, 0, offset, data, length);
  return true;
}

static bool read_at(void* start, size_t offset, uint8_t* data, size_t length) {
  return board_read(NULL, (size_t)start + offset, data, length);
}

static bool write_at(void* start, size_t offset, const uint8_t* data, size_t length) {
  return board_write(NULL, (size_t)start + offset, data, length);
}

static const prisec_config config = {.send = send_datagram,
                                     .receive = receive_datagram,
                                     .milliseconds = board_milliseconds,
                                     .storage = {board_read, board_write, NULL},
                                     .buffer = buffer,
                                     .buffer_size = sizeof buffer,
                                     .ciphers = ciphers};

static prisec_download download = {.path = text,
                                   .write = write_block,
                                   .progress = {read_at, write_at, (void*)PROGRESS_AT},
                                   .max_size = 100000,
                                   .checkpoint_bytes = 1024};

static prisec_commands commands = {.storage = {read_at, write_at, (void*)COMMANDS_AT},
                                   .storage_size = 128};

static prisec_status obey(char letter) {
  memcpy(text, order + 1, sizeof order - 1);
  if (letter == 'd') {
    return prisec_download_start(&client, &download);
  }
  if (letter == 'w') {
    return prisec_commands_start(&client, &commands);
  }
  return prisec_commands_finish(&commands, letter == 's', text, strlen(text));
}

int main(void) {
  board_start();
  report('i', prisec_init(&client, &config), 0, 0, buffer, 0);
  for (;;) {
    prisec_reply reply;
    const prisec_status status = prisec_poll(&client, &reply);
    if (prisec_commands_take(&commands, status, &reply)) {
      report('p', status, reply.code, 0, reply.payload, reply.payload_length);
    }
    const prisec_download_result result = prisec_download_take(&download, status, &reply);
    if (result != PRISEC_DOWNLOAD_NO_NEWS) {
      report('r', status, reply.code, download.offset, &result, 1);
    }
    if (order[0] != 0) {
      report('c', obey(order[0]), 0, 0, buffer, 0);
      order[0] = 0;
    }
  }
}
