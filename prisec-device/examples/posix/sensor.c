// Posts a reading to the gateway over UDP and prints the response, or observes a resource.
#include <stdio.h>
#include <string.h>

#include "device.h"

static bool print(const prisec_reply* reply) {
  printf("%d.%02d ", reply->code >> 5, reply->code & 31);
  for (size_t i = 0; i < reply->payload_length; i++) {
    // A terminal would obey control characters.
    putchar(reply->payload[i] < ' ' || reply->payload[i] == 0x7f ? '?' : reply->payload[i]);
  }
  putchar('\n');
  fflush(stdout);
  return reply->code < PRISEC_CODE(4, 0);
}

int main(int argc, char** argv) {
  if (argc != 5 && argc != 6) {
    fprintf(stderr, "Usage: %s STORAGE HOST PORT PATH [READING]\n", argv[0]);
    fprintf(stderr, "Posts the reading, or observes the path if there is none.\n");
    return 2;
  }
  prisec_request request = {.method = PRISEC_GET, .path = argv[4], .observe = true};
  if (argc == 6) {
    request = (prisec_request){.method = PRISEC_POST, .path = argv[4], .payload = argv[5]};
    request.payload_length = strlen(argv[5]);
  }
  posix_device device;
  if (!device_open(&device, argv[1], argv[2], argv[3]) ||
      !device_check(prisec_send(&device.client, &request))) {
    return 1;
  }
  for (;;) {
    prisec_reply reply;
    const prisec_status status = device_poll(&device, &reply);
    if (reply.request != NULL) {
#if PRISEC_FORWARD_SECRECY
      if (status == PRISEC_OK && !prisec_is_forward_secret(&device.client)) {
        fprintf(stderr, "The gateway gave a grant without forward secrecy.\n");
      }
#endif
      const bool succeeded = device_check(status) && print(&reply);
      if (!request.observe) {
        return succeeded ? 0 : 1;
      }
    }
  }
}
