#include "rig.h"

#include <string.h>

#include "client/record.h"

const prisec_cipher* const rig_ciphers[] = {&prisec_chacha20_poly1305, &prisec_ascon_aead128,
                                            &prisec_aes_ccm_16_64_128, NULL};

test_rig rig;

// On its own, so that AddressSanitizer guards both its ends.
static uint8_t buffer[PRISEC_MIN_BUFFER_SIZE];
static bytes arriving;

// A kid names one key here, since the rig never gives two grants the same.
static struct {
  uint32_t kid;
  uint64_t sequence;
  uint32_t ciphertext;
} ledger[4096];
static size_t ledger_length;

static void record_nonce(const sent_request* request) {
  const uint32_t kid = prisec_crc32(0, request->kid.at, request->kid.length);
  const uint32_t ciphertext = prisec_crc32(0, request->ciphertext.at, request->ciphertext.length);
  for (size_t i = 0; i < ledger_length; i++) {
    if (ledger[i].kid == kid && ledger[i].sequence == request->sequence) {
      // Only a retransmission may repeat a nonce: the same bytes, with no other request between.
      CHECK(ledger[i].ciphertext == ciphertext && equal(request->datagram, rig.last.datagram));
      return;
    }
  }
  CHECK(ledger_length < COUNT(ledger));
  ledger[ledger_length].kid = kid;
  ledger[ledger_length].sequence = request->sequence;
  ledger[ledger_length++].ciphertext = ciphertext;
}

static void send_datagram(void* user, const uint8_t* datagram, size_t length) {
  CHECK(user == &rig && !rig.memory.power_lost);
  if (length == 4) {
    rig.empties++;
    rig.last_empty = bytes_of(datagram, length);
    return;
  }
  sent_request request = peer_parse(bytes_of(datagram, length));
  record_nonce(&request);
  peer_open(equal(request.kid, rig.base.device_id) ? &rig.base : &rig.grant, &request);
  rig.requests++;
  rig.last = request;
}

static size_t receive_datagram(void* user, uint8_t* space, size_t capacity) {
  CHECK(user == &rig);
  const size_t length = arriving.length;
  memset(space, 0xee, capacity);
  memcpy(space, arriving.at, length < capacity ? length : capacity);
  return length;
}

static uint32_t milliseconds(void* user) { return ((test_rig*)user)->now; }

void rig_start(void) {
  memset(&rig, 0, sizeof rig);
  ledger_length = 0;
  // The clock wraps around early in each test.
  rig.now = UINT32_MAX - 1500;
  rig.base = (peer){&prisec_chacha20_poly1305, hex("010203040506"),
                    hex("000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f")};
  eeprom_erase(&rig.memory);
  CHECK_STATUS(eeprom_provision(&rig.memory, EEPROM_SIZE, export_line(24, 0, rig.base.device_id)),
               PRISEC_OK);
  rig.config = (prisec_config){.send = send_datagram,
                               .receive = receive_datagram,
                               .milliseconds = milliseconds,
                               .storage = eeprom_storage(&rig.memory),
                               .buffer = buffer,
                               .buffer_size = sizeof buffer,
                               .ciphers = rig_ciphers,
                               .user = &rig};
  CHECK_STATUS(rig_reset(), PRISEC_OK);
}

static void start_granted(bool gives_names) {
  rig_start();
  rig.gives_names = gives_names;
  prisec_request first = {.method = PRISEC_GET, .path = "/"};
  rig_send(&first);
  CHECK_STATUS(rig_answer(&prisec_chacha20_poly1305, 3600, ""), PRISEC_IDLE);
  CHECK_STATUS(rig_respond("45"), PRISEC_OK);
  rig.requests = 0;
}

void rig_start_granted(void) { start_granted(false); }

void rig_start_named(void) { start_granted(true); }

prisec_status rig_reset(void) {
  eeprom_restore_power(&rig.memory);
  memset(&rig.client, 0xa5, sizeof rig.client);
  rig.last.datagram.length = 0;
  return prisec_init(&rig.client, &rig.config);
}

prisec_status rig_poll(void) {
  const prisec_status status = prisec_poll(&rig.client, &rig.reply);
  if (rig.after_poll != NULL) {
    rig.after_poll();
  }
  return status;
}

prisec_status rig_wait(uint32_t milliseconds) {
  rig.now += milliseconds;
  return rig_poll();
}

// All that a datagram could change.
static uint32_t fingerprint(uint32_t extra_failures) {
  prisec_client client;
  memcpy(&client, &rig.client, sizeof client);
  client.failures += extra_failures;
  uint32_t crc = prisec_crc32(rig.requests, &client, sizeof client);
  for (const prisec_request* request = client.queue; request != NULL;
       request = request->state.next) {
    crc = prisec_crc32(crc, request, sizeof *request);
  }
  return prisec_crc32(crc, rig.memory.cells, sizeof rig.memory.cells);
}

prisec_status rig_deliver(bytes datagram) {
  const bool nothing_else_is_due = prisec_sleep_time(&rig.client) > 0;
  const bool held_a_grant = prisec_granted_cipher(&rig.client) != NULL;
  const uint32_t expected_if_dropped = fingerprint(1);
  arriving = datagram;
  const prisec_status status = rig_poll();
  arriving.length = 0;
  if (status >= PRISEC_MALFORMED && status <= PRISEC_REPLAYED) {
    CHECK(rig.reply.request == NULL && rig.reply.code == 0 && rig.reply.payload_length == 0);
    const bool wore_out_the_grant = prisec_failures(&rig.client) >= 1 << 14 && held_a_grant;
    CHECK(!nothing_else_is_due || wore_out_the_grant || fingerprint(0) == expected_if_dropped);
  }
  return status;
}

void rig_send(prisec_request* request) {
  CHECK_STATUS(prisec_send(&rig.client, request), PRISEC_OK);
  CHECK_STATUS(rig_poll(), PRISEC_IDLE);
}

bytes rig_response(bytes plaintext) {
  const bool has_partial_iv = rig_last_is_offer() || rig.last.outer_observe;
  return peer_respond(&rig.last, ACK, rig.last.id,
                      has_partial_iv ? rig.gateway_sequence++ : NO_PARTIAL_IV, plaintext);
}

prisec_status rig_respond(const char* plaintext) {
  return rig_deliver(rig_response(hex(plaintext)));
}

prisec_status rig_notify(const sent_request* registration, int type, uint64_t sequence,
                         const char* plaintext) {
  return rig_deliver(peer_respond(registration, type, 0x7777, sequence, hex(plaintext)));
}

prisec_status rig_refuse(uint8_t code) {
  return rig_deliver(peer_header(ACK, code, rig.last.id, rig.last.token));
}

prisec_status rig_acknowledge(void) {
  return rig_deliver(peer_header(ACK, 0, rig.last.id, hex("")));
}

prisec_status rig_stay_silent(void) {
  prisec_status status = PRISEC_IDLE;
  for (int polls = 0; status == PRISEC_IDLE; polls++) {
    CHECK(polls < 100);
    status = rig_wait(prisec_sleep_time(&rig.client));
  }
  return status;
}

bool rig_last_is_offer(void) { return equal(rig.last.kid, rig.base.device_id); }

bytes rig_last_offer(void) {
  const bytes start = hex(OFFER_START);
  CHECK(rig_last_is_offer());
  CHECK_BYTES(bytes_of(rig.last.plaintext.at, start.length), start);
  const bytes rest = tail(rig.last.plaintext, start.length);
  const size_t echo_length = rest.at[0] == 0xff ? 0 : 2U + (rest.at[0] & 15U);
  return tail(rest, echo_length + 1);
}

bytes rig_grant_name(void) { return join(hex("'name'"), big_endian(rig.grants, 4)); }

prisec_status rig_answer(const prisec_cipher* cipher, uint32_t lifetime, const char* rest) {
  const bytes id = big_endian(0xa0000000U + ++rig.grants, 4);
  const bytes fifth = rig.gives_names ? join(hex("a1 02 48"), rig_grant_name()) : hex(rest);
  bytes answer = join(hex(fifth.length == 0 ? "84" : "85"), hex("50 'sixteen rand' "));
  answer = join(join(join(answer, id), cbor_integer(cipher->id)), cbor_integer(lifetime));
  answer = join(join(join(answer, hex("44")), id), fifth);
  rig.grant = (peer){cipher, id, peer_grant_secret(&rig.base, rig_last_offer(), answer)};
  return rig_deliver(rig_response(join(hex("41 c1 3c ff"), answer)));
}

void rig_renew(const prisec_cipher* cipher) {
  CHECK_STATUS(rig_wait(1000), PRISEC_IDLE);
  CHECK_STATUS(rig_answer(cipher, 3600, ""), PRISEC_IDLE);
  CHECK(!rig_last_is_offer() && prisec_granted_cipher(&rig.client) == cipher);
}
