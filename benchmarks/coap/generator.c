// Plays datagrams that were protected beforehand, so that the cores are left to the server.
//
//   generator PORT CLIENTS EACH REQUESTS REPLIES   prints the seconds, and the 99th percentile in
//   ms generator                                      is a bare UDP echo, and prints its address
//
// Both files hold one client's datagrams after another's, each behind two bytes of length.
#include <arpa/inet.h>
#include <err.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_DATAGRAM = 1152, HEADER = 4, MAX_CLIENTS = 64, PATIENCE_MS = 15000 };

// A request, whose reply then takes its place.
typedef struct {
  uint16_t size;
  uint8_t bytes[MAX_DATAGRAM];
} datagram;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int number(const char* text) { return (int)strtol(text, NULL, 10); }

static struct sockaddr_in loopback(int port) {
  return (struct sockaddr_in){.sin_family = AF_INET,
                              .sin_port = htons((uint16_t)port),
                              .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static int echo(void) {
  struct sockaddr_in address = loopback(0);
  socklen_t length = sizeof address;
  int link = socket(AF_INET, SOCK_DGRAM, 0);
  if (bind(link, (struct sockaddr*)&address, length) ||
      getsockname(link, (struct sockaddr*)&address, &length)) {
    err(1, "cannot listen");
  }
  printf("coap://127.0.0.1:%d\n", ntohs(address.sin_port));
  if (fflush(stdout)) {
    err(1, "cannot announce the port");
  }
  uint8_t bytes[MAX_DATAGRAM];
  ssize_t size;
  while ((size = recvfrom(link, bytes, sizeof bytes, 0, (struct sockaddr*)&address, &length)) > 0) {
    sendto(link, bytes, (size_t)size, 0, (struct sockaddr*)&address, length);
  }
  return 1;
}

static datagram* load(const char* path, size_t count) {
  datagram* all = calloc(count, sizeof *all);
  FILE* in = fopen(path, "rb");
  for (size_t i = 0; i < count; i++) {
    uint16_t size;
    if (!all || !in || fread(&size, sizeof size, 1, in) != 1 ||
        (all[i].size = ntohs(size)) > MAX_DATAGRAM || !fread(all[i].bytes, all[i].size, 1, in)) {
      errx(1, "cannot read datagram %zu of %s", i, path);
    }
  }
  (void)fclose(in);
  return all;
}

static void save(const char* path, const datagram* all, size_t count) {
  FILE* out = fopen(path, "wb");
  for (size_t i = 0; out && i < count; i++) {
    uint16_t size = htons(all[i].size);
    if (!fwrite(&size, sizeof size, 1, out) ||
        fwrite(all[i].bytes, 1, all[i].size, out) != all[i].size) {
      err(1, "cannot write %s", path);
    }
  }
  if (!out || fclose(out)) {
    err(1, "cannot write %s", path);
  }
}

// Returns whether a reply has come, and not just the acknowledgement that promises one.
static int receive(int link, datagram* reply) {
  ssize_t size = recv(link, reply->bytes, MAX_DATAGRAM, 0);
  if (size < HEADER) {
    err(1, "cannot receive");
  }
  reply->size = (uint16_t)size;
  int is_confirmable_response = (reply->bytes[0] & 0x30) == 0 && reply->bytes[1] >= 0x40;
  if (is_confirmable_response) {
    send(link, (uint8_t[]){0x60, 0, reply->bytes[2], reply->bytes[3]}, HEADER, 0);
  }
  return size > HEADER;
}

// Each client keeps one request under way. Leaves each request's seconds in `times`.
static void play(int port, size_t clients, size_t each, datagram* all, double* times) {
  struct sockaddr_in server = loopback(port);
  struct pollfd links[MAX_CLIENTS];
  size_t next[MAX_CLIENTS];
  for (size_t c = 0; c < clients; c++) {
    links[c] = (struct pollfd){.fd = socket(AF_INET, SOCK_DGRAM, 0), .events = POLLIN};
    if (connect(links[c].fd, (struct sockaddr*)&server, sizeof server)) {
      err(1, "cannot connect");
    }
    size_t i = next[c] = c * each;
    times[i] = now();
    send(links[c].fd, all[i].bytes, all[i].size, 0);
  }
  for (size_t left = clients * each; left > 0;) {
    if (poll(links, clients, PATIENCE_MS) <= 0) {
      errx(1, "%zu requests got no reply", left);
    }
    for (size_t c = 0; c < clients; c++) {
      size_t i = next[c];
      if (!links[c].revents || !receive(links[c].fd, &all[i])) {
        continue;
      }
      double time = now();
      times[i] = time - times[i];
      left--;
      if ((next[c] = ++i) % each == 0) {
        links[c].fd = -1;
      } else {
        times[i] = time;
        send(links[c].fd, all[i].bytes, all[i].size, 0);
      }
    }
  }
}

static int ascending(const void* left, const void* right) {
  double difference = *(const double*)left - *(const double*)right;
  return (difference > 0) - (difference < 0);
}

int main(int count, char** arguments) {
  if (count == 1) {
    return echo();
  }
  if (count != 6 || number(arguments[2]) < 1 || number(arguments[2]) > MAX_CLIENTS ||
      number(arguments[3]) < 1) {
    errx(2, "expected PORT CLIENTS EACH REQUESTS REPLIES, with at most %d clients", MAX_CLIENTS);
  }
  size_t clients = (size_t)number(arguments[2]);
  size_t each = (size_t)number(arguments[3]);
  size_t total = clients * each;
  datagram* all = load(arguments[4], total);
  double* times = calloc(total, sizeof *times);
  if (!times) {
    err(1, "cannot keep the times");
  }
  double start = now();
  play(number(arguments[1]), clients, each, all, times);
  double seconds = now() - start;
  save(arguments[5], all, total);
  qsort(times, total, sizeof *times, ascending);
  printf("%f %f\n", seconds, 1e3 * times[total * 99 / 100]);
  free(times);
  free(all);
  return 0;
}
