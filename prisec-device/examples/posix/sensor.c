// Posts a reading to the gateway over UDP and prints the response, or observes a resource.
#include <limits.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "file_storage.h"

// CLOCK_MONOTONIC may stand still while the system is suspended.
#ifdef CLOCK_BOOTTIME
enum { CLOCK_ID = CLOCK_BOOTTIME, CLOCK_KIND = PRISEC_CLOCK_STEADY };
#else
enum { CLOCK_ID = CLOCK_MONOTONIC, CLOCK_KIND = PRISEC_CLOCK_UNSTATED };
#endif

static const prisec_cipher* const ciphers[] = {&prisec_chacha20_poly1305, &prisec_aes_256_gcm,
                                               &prisec_ascon_aead128, NULL};

static void send_datagram(void* udp, const uint8_t* datagram, size_t length) {
  send(*(int*)udp, datagram, length, 0);
}

static size_t receive_datagram(void* udp, uint8_t* buffer, size_t capacity) {
  struct iovec space = {.iov_len = capacity};
  space.iov_base = buffer;
  struct msghdr message = {.msg_iov = &space, .msg_iovlen = 1};
  const ssize_t length = recvmsg(*(int*)udp, &message, MSG_DONTWAIT);
  if (length <= 0) {
    return 0;
  }
  return (message.msg_flags & MSG_TRUNC) != 0 ? capacity + 1 : (size_t)length;
}

static uint32_t milliseconds(void* udp) {
  (void)udp;
  struct timespec now;
  clock_gettime(CLOCK_ID, &now);
  return (uint32_t)now.tv_sec * 1000 + (uint32_t)(now.tv_nsec / 1000000);
}

static int connect_to(const char* host, const char* port) {
  const struct addrinfo hints = {.ai_socktype = SOCK_DGRAM};
  struct addrinfo* address = NULL;
  const int error = getaddrinfo(host, port, &hints, &address);
  if (error != 0) {
    fprintf(stderr, "%s, port %s: %s\n", host, port, gai_strerror(error));
    return -1;
  }
  int udp = socket(address->ai_family, SOCK_DGRAM, 0);
  if (udp < 0 || connect(udp, address->ai_addr, address->ai_addrlen) != 0) {
    perror(host);
    udp = -1;
  }
  freeaddrinfo(address);
  return udp;
}

static bool report(prisec_status status, const prisec_reply* reply) {
  if (status != PRISEC_OK) {
    char text[PRISEC_STATUS_TEXT_SIZE];
    fprintf(stderr, "%s\n", prisec_status_text(status, text));
    return false;
  }
  printf("%d.%02d ", reply->code >> 5, reply->code & 31);
  for (size_t i = 0; i < reply->payload_length; i++) {
    // A terminal would obey control characters.
    putchar(reply->payload[i] < ' ' || reply->payload[i] == 0x7f ? '?' : reply->payload[i]);
  }
  putchar('\n');
  fflush(stdout);
  return reply->code < PRISEC_CODE(4, 0);
}

static bool run(prisec_client* client, int udp) {
  for (;;) {
    const uint32_t sleep_time = prisec_sleep_time(client);
    struct pollfd readable = {.fd = udp, .events = POLLIN};
    poll(&readable, 1, sleep_time > INT_MAX ? -1 : (int)sleep_time);

    prisec_reply reply;
    const prisec_status status = prisec_poll(client, &reply);
    if (reply.request != NULL) {
      const bool succeeded = report(status, &reply);
      if (!reply.request->observe) {
        return succeeded;
      }
    }
  }
}

int main(int argc, char** argv) {
  if (argc != 5 && argc != 6) {
    fprintf(stderr, "Usage: %s STORAGE HOST PORT PATH [READING]\n", argv[0]);
    fprintf(stderr, "Posts the reading, or observes the path if there is none.\n");
    return 2;
  }
  int udp = connect_to(argv[2], argv[3]);
  uint8_t buffer[1152];
  prisec_config config = {.send = send_datagram,
                          .receive = receive_datagram,
                          .milliseconds = milliseconds,
                          .clock = CLOCK_KIND,
                          .buffer = buffer,
                          .buffer_size = sizeof buffer,
                          .ciphers = ciphers,
                          .user = &udp};
  int file = -1;
  if (udp < 0 || !file_storage_open(&config.storage, &file, argv[1], false)) {
    return 1;
  }

  prisec_request request = {.method = PRISEC_GET, .path = argv[4], .observe = true};
  if (argc == 6) {
    request = (prisec_request){.method = PRISEC_POST, .path = argv[4], .payload = argv[5]};
    request.payload_length = strlen(argv[5]);
  }
  prisec_client client;
  prisec_status status = prisec_init(&client, &config);
  if (status == PRISEC_OK) {
    status = prisec_send(&client, &request);
  }
  const bool succeeded = status == PRISEC_OK ? run(&client, udp) : report(status, NULL);
  return succeeded ? 0 : 1;
}
