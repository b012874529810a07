// Posts one temperature to /readings, as CBOR.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"

enum { CBOR_FORMAT = 60 };

int main(int argc, char** argv) {
  char* end = NULL;
  const float celsius = argc == 5 ? strtof(argv[4], &end) : 0;
  if (argc != 5 || end == argv[4] || *end != '\0') {
    fprintf(stderr, "Usage: %s STORAGE HOST PORT CELSIUS\n", argv[0]);
    return 2;
  }
  // A map of one text key and a float, whose four bytes are big-endian.
  uint8_t reading[] = {0xa1, 0x67, 'c', 'e', 'l', 's', 'i', 'u', 's', 0xfa, 0, 0, 0, 0};
  uint32_t bits = 0;
  memcpy(&bits, &celsius, sizeof bits);
  for (size_t i = 1; i <= sizeof bits; i++, bits >>= 8U) {
    reading[sizeof reading - i] = (uint8_t)bits;
  }

  prisec_request request = {.method = PRISEC_POST,
                            .path = "/readings",
                            .payload = reading,
                            .payload_length = sizeof reading,
                            .content_format = CBOR_FORMAT};
  posix_device device;
  if (!device_open(&device, argv[1], argv[2], argv[3]) ||
      !device_check(prisec_send(&device.client, &request))) {
    return 1;
  }
  prisec_reply reply = {0};
  prisec_status status = PRISEC_IDLE;
  while (reply.request == NULL) {
    status = device_poll(&device, &reply);
  }
  if (!device_check(status)) {
    return 1;
  }
  printf("Sent %s, and got %d.%02d.\n", argv[4], reply.code >> 5, reply.code & 31);
  return reply.code < PRISEC_CODE(4, 0) ? 0 : 1;
}
