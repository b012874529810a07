// The client's callbacks for Arduino boards: attach a link to the prisec_config, and set its
// `storage`. A link must outlive the client.
#ifndef PRISEC_ARDUINO_H_
#define PRISEC_ARDUINO_H_

#include <Arduino.h>
#include <Udp.h>

#ifdef __AVR__
#include <avr/eeprom.h>
#endif

#include "prisec.h"
#include "prisec_slip.h"

namespace prisec {

// The clock, for a sketch with a transport of its own. The links below set it themselves.
inline uint32_t milliseconds(void*) { return millis(); }

// Reaches the gateway through `prisec-serial bridge` at the other end of a serial line.
class SerialLink {
 public:
  explicit SerialLink(Stream& stream) : stream_(stream) {}

  // Sets the transport, the clock and `user`.
  void attach(prisec_config& config) {
    config.send = send;
    config.receive = receive;
    config.milliseconds = milliseconds;
    config.user = &stream_;
  }

  // Has the bridge print a line. Use this in place of Serial.println, which would spoil a frame.
  void println(const char* text, size_t length) {
    stream_.write(PRISEC_SLIP_END);
    stream_.write(PRISEC_SLIP_TEXT);
    for (size_t i = 0; i < length; i++) {
      // Text from the network must not end the frame and start a datagram.
      const uint8_t byte = text[i];
      stream_.write(byte == PRISEC_SLIP_END ? '?' : byte);
    }
    stream_.write(PRISEC_SLIP_END);
  }

  void println(const char* text) { println(text, strlen(text)); }

 private:
  // A USB adapter may hold bytes back for 16 ms.
  static const uint8_t kPatienceMilliseconds = 50;

  static void put(void* stream, uint8_t byte) { static_cast<Stream*>(stream)->write(byte); }

  static int get(void* stream) {
    const uint32_t start = millis();
    int byte = -1;
    while (byte < 0 && millis() - start < kPatienceMilliseconds) {
      byte = static_cast<Stream*>(stream)->read();
    }
    return byte;
  }

  static void send(void* stream, const uint8_t* datagram, size_t length) {
    prisec_slip_send(put, stream, datagram, length);
  }

  static size_t receive(void* stream, uint8_t* buffer, size_t capacity) {
    return static_cast<Stream*>(stream)->available() > 0
               ? prisec_slip_receive(get, stream, buffer, capacity)
               : 0;
  }

  Stream& stream_;
};

// Reaches the gateway through an EthernetUDP or WiFiUDP on which begin() has been called.
class UdpLink {
 public:
  UdpLink(UDP& udp, IPAddress gateway, uint16_t port) : udp_(udp), gateway_(gateway), port_(port) {}

  // Sets the transport, the clock and `user`.
  void attach(prisec_config& config) {
    config.send = send;
    config.receive = receive;
    config.milliseconds = milliseconds;
    config.user = this;
  }

 private:
  static void send(void* user, const uint8_t* datagram, size_t length) {
    UdpLink& link = *static_cast<UdpLink*>(user);
    if (link.udp_.beginPacket(link.gateway_, link.port_)) {
      link.udp_.write(datagram, length);
      link.udp_.endPacket();
    }
  }

  static size_t receive(void* user, uint8_t* buffer, size_t capacity) {
    UdpLink& link = *static_cast<UdpLink*>(user);
    const int length = link.udp_.parsePacket();
    if (length <= 0 || !(link.udp_.remoteIP() == link.gateway_) ||
        link.udp_.remotePort() != link.port_) {
      return 0;
    }
    link.udp_.read(buffer, capacity);
    return length;
  }

  UDP& udp_;
  IPAddress gateway_;
  uint16_t port_;
};

#ifdef __AVR__
// The AVR's own EEPROM, from this address on. Provision and run with the same address.
inline prisec_storage eeprom(size_t start = 0) {
  prisec_storage storage = {};
  storage.read = [](void* base, size_t offset, uint8_t* data, size_t length) {
    const size_t address = reinterpret_cast<size_t>(base) + offset;
    eeprom_read_block(data, reinterpret_cast<void*>(address), length);
    return address + length <= E2END + 1;
  };
  storage.write = [](void* base, size_t offset, const uint8_t* data, size_t length) {
    const size_t address = reinterpret_cast<size_t>(base) + offset;
    // An address past the end would wrap around, into the record or the sketch's own data.
    if (address + length > E2END + 1) {
      return false;
    }
    eeprom_update_block(data, reinterpret_cast<void*>(address), length);
    eeprom_busy_wait();
    return true;
  };
  storage.user = reinterpret_cast<void*>(start);
  return storage;
}
#endif

}  // namespace prisec

#endif  // PRISEC_ARDUINO_H_
