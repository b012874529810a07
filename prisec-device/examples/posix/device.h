// A process as a device: the client over UDP, with its record in a file.
#ifndef DEVICE_H_
#define DEVICE_H_

#include <prisec.h>

typedef struct {
  prisec_client client;
  prisec_config config;
  int udp;
  int record;
  uint8_t buffer[1152];
} posix_device;

// These two print the cause of a failure.
bool device_open(posix_device* device, const char* record, const char* host, const char* port);
bool device_check(prisec_status status);

// Sleeps until a datagram comes or the client has work, and polls it.
prisec_status device_poll(posix_device* device, prisec_reply* reply);

#endif  // DEVICE_H_
