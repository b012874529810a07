// The test vectors of docs/protocol.md.
#include <string.h>

#include "client/offer.h"
#include "client/oscore.h"
#include "client/record.h"
#include "client/signals.h"
#include "page.h"
#include "rig.h"

TEST(the_rigs_gateway_follows_the_page) {
  const peer base = {&prisec_chacha20_poly1305, hex("01"), page("base secret")};
  const peer grant = {&prisec_chacha20_poly1305, hex("a1a2a3a4"), page("grant secret")};
  CHECK_BYTES(peer_grant_secret(&base, page("offer"), page("answer")), grant.secret);
  sent_request request = peer_parse(page("request"));
  peer_open(&grant, &request);
  CHECK_BYTES(request.plaintext, page("request plaintext"));
  CHECK_BYTES(peer_respond(&request, ACK, 1, NO_PARTIAL_IV, page("response plaintext")),
              page("response"));
}

TEST(oscore_follows_the_page) {
  const bytes payload = page("answer");
  prisec_answer answer;
  CHECK(prisec_answer_parse(&answer, payload.at, payload.length));
  CHECK(answer.cipher == 24 && answer.lifetime_seconds == 3600);
  const bytes secret = page("grant secret");
  prisec_oscore keys = {.cipher = &prisec_chacha20_poly1305, .sender_id_length = 4};
  memcpy(keys.sender_id, answer.sender_id, 4);
  memcpy(prisec_oscore_secret(&keys), secret.at, secret.length);
  prisec_oscore_derive(&keys);
  CHECK_BYTES(bytes_of(keys.sender_key, 32), page("device key"));
  CHECK_BYTES(bytes_of(keys.recipient_key, 32), page("server key"));
  CHECK_BYTES(bytes_of(keys.common_iv, 12), page("common IV"));

  prisec_partial_iv zero;
  prisec_partial_iv_set(&zero, 0);
  bytes text = page("request plaintext");
  CHECK(prisec_oscore_seal(&keys, &zero, text.at, text.length));
  CHECK_BYTES(bytes_of(text.at, text.length + 16), peer_parse(page("request")).ciphertext);
  text = tail(page("response"), 7);
  const prisec_partial_iv none = {{0}, 0};
  CHECK(prisec_oscore_open(&keys, &zero, &none, text.at, text.length));
  CHECK_BYTES(bytes_of(text.at, text.length - 16), page("response plaintext"));
}

static uint16_t kind_of(uint8_t code, const char* name) {
  const bytes text = join(hex("c2 0101 ff"), page(name));
  prisec_coap_body body;
  prisec_signal signal;
  CHECK(prisec_coap_parse_body(&body, text.at, text.length));
  CHECK(prisec_signal_parse(&signal, code, &body));
  return signal.kind;
}

TEST(signals_follow_the_page) {
  CHECK(kind_of(PRISEC_CODE(4, 1), "renew") == PRISEC_SIGNAL_RENEW);
  CHECK(kind_of(PRISEC_CODE(4, 1), "held") == PRISEC_SIGNAL_HELD);
  CHECK(kind_of(PRISEC_CODE(4, 3), "blocked") == PRISEC_SIGNAL_BLOCKED);
}

TEST(exports_follow_the_page) {
  CHECK(prisec_crc32(0, "123456789", 9) == 0xcbf43926);
  CHECK_BYTES(export_line(24, 0, hex("0102030405")), page_text("export"));
}

TEST(firmware_without_forward_secrecy_takes_a_demand_for_it_as_the_floor) {
  static prisec_request post = {.method = PRISEC_POST, .path = "/echo"};
  rig_start();
  rig_send(&post);
  const bytes signal = page("forward secrecy needed");
  CHECK_STATUS(rig_deliver(rig_response(join(hex("83 c2 0101 ff"), signal))), PRISEC_BELOW_FLOOR);
  CHECK(!rig.reply.may_have_run);
  CHECK_BYTES(bytes_of(rig.reply.payload, rig.reply.payload_length), signal);
}
