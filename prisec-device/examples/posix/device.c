#include "device.h"

#include <limits.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "file_storage.h"

#if PRISEC_FORWARD_SECRECY
#include <sodium.h>
#endif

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

#if PRISEC_FORWARD_SECRECY
static bool secure_random(void* udp, uint8_t* data, size_t length) {
  (void)udp;
  randombytes_buf(data, length);
  return true;
}

static bool x25519(void* udp, uint8_t* result, const uint8_t* scalar, const uint8_t* point) {
  (void)udp;
  const bool succeeded = crypto_scalarmult_curve25519(result, scalar, point) == 0;
  sodium_stackzero(4096);  // where it has left the scalar's traces
  return succeeded;
}
#endif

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

bool device_check(prisec_status status) {
  if (status != PRISEC_OK) {
    char text[PRISEC_STATUS_TEXT_SIZE];
    fprintf(stderr, "%s\n", prisec_status_text(status, text));
  }
  return status == PRISEC_OK;
}

bool device_open(posix_device* device, const char* record, const char* host, const char* port) {
  device->udp = connect_to(host, port);
  device->config = (prisec_config){.send = send_datagram,
                                   .receive = receive_datagram,
                                   .milliseconds = milliseconds,
                                   .clock = CLOCK_KIND,
                                   .buffer = device->buffer,
                                   .buffer_size = sizeof device->buffer,
                                   .ciphers = ciphers,
                                   .user = &device->udp};
#if PRISEC_FORWARD_SECRECY
  if (sodium_init() < 0) {
    return device_check(PRISEC_RANDOM_FAILED);
  }
  device->config.secure_random = secure_random;
  device->config.x25519 = x25519;
#endif
  return device->udp >= 0 &&
         file_storage_open(&device->config.storage, &device->record, record, false) &&
         device_check(prisec_init(&device->client, &device->config));
}

prisec_status device_poll(posix_device* device, prisec_reply* reply) {
  const uint32_t sleep_time = prisec_sleep_time(&device->client);
  struct pollfd readable = {.fd = device->udp, .events = POLLIN};
  poll(&readable, 1, sleep_time > INT_MAX ? -1 : (int)sleep_time);
  return prisec_poll(&device->client, reply);
}
