#include "keyed_rig.h"

#include <sodium.h>
#include <string.h>

#include "client/exchange.h"
#include "wire/cbor.h"

#define GATEWAY_PRIVATE_KEY "5dab087e624a8a4b79e17f8b83800ee66f3bb1292618b6fd1c2f8b27ff88e0eb"
#define GATEWAY_PUBLIC_KEY "de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f"

keyed_board keyed;

static uint8_t buffer[KEYED_BUFFER_SIZE];

bytes keyed_x25519(bytes scalar, bytes point) {
  bytes result = {32, {0}};
  return crypto_scalarmult_curve25519(result.at, scalar.at, point.at) == 0 ? result
                                                                           : (bytes){32, {0}};
}

// 0, 1, the two of order 8, p - 1, p and p + 1; and each with the top bit, which X25519 ignores.
bytes keyed_low_order_point(size_t index) {
  static const char* const points[LOW_ORDER_POINTS / 2] = {
      "0000000000000000000000000000000000000000000000000000000000000000",
      "0100000000000000000000000000000000000000000000000000000000000000",
      "e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800",
      "5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157",
      "ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
      "edffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
      "eeffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f"};
  bytes point = hex(points[index / 2]);
  point.at[31] |= (uint8_t)(index % 2 << 7);
  return point;
}

// A generator that fails may have written something first.
static bool secure_random(void* user, uint8_t* data, size_t length) {
  CHECK(user == &rig && length == 32);
  const bytes seed = join(big_endian(++keyed.draws, 4), (bytes){28, {0}});
  randombytes_buf_deterministic(data, length, seed.at);
  memcpy(data, keyed.next_random.at, keyed.next_random.length);
  CHECK(!keyed_client_holds(keyed.private_key) || keyed.next_random.length > 0);
  keyed.private_key = bytes_of(data, length);
  return !keyed.random_fails;
}

static bool x25519(void* user, uint8_t* result, const uint8_t* scalar, const uint8_t* point) {
  CHECK(user == &rig && scalar[0] % 8 == 0 && scalar[31] >> 6 == 1);
  keyed.multiplications++;
  const bytes product = keyed_x25519(bytes_of(scalar, 32), bytes_of(point, 32));
  memcpy(result, product.at, 32);
  if (!equal(bytes_of(point, 32), (bytes){32, {9}})) {
    keyed.shared = product;
  }
  return !keyed.x25519_fails && (keyed.x25519_gives_zeros || !sodium_is_zero(result, 32));
}

// Not with memcmp, from which a fuzzer would learn the secret and then send it in a datagram.
static bool holds(const void* memory, size_t size, const uint8_t* piece) {
  for (const uint8_t* at = memory; size >= 8; at++, size--) {
    if (*at == *piece && sodium_memcmp(at, piece, 8) == 0) {
      return true;
    }
  }
  return false;
}

bool keyed_client_holds(bytes secret) {
  const uint8_t* piece = secret.at + 8;
  return secret.length >= 16 && !sodium_is_zero(piece, 8) &&
         (holds(&rig.client, sizeof rig.client, piece) || holds(buffer, sizeof buffer, piece));
}

bytes keyed_offered_key(void) {
  const bytes offer = rig_last_offer();
  prisec_reader in = {offer.at, offer.length, false};
  for (size_t left = prisec_cbor_take_length(&in, PRISEC_CBOR_MAP); left > 0; left--) {
    if (prisec_cbor_take_integer(&in) == 8) {
      return bytes_of(prisec_cbor_take_bytes(&in, 32), 32);
    }
    prisec_cbor_skip(&in, 1);
  }
  check_failed("the offer has a key", __FILE__, __LINE__);
}

static void check_secrets(void) {
  const uint8_t phase = rig.client.exchange.phase;
  const bool is_offering = prisec_granted_cipher(&rig.client) == NULL &&
                           (phase == PRISEC_PHASE_SENT || phase == PRISEC_PHASE_ACKNOWLEDGED);
  CHECK(keyed_client_holds(keyed.private_key) == is_offering);
  CHECK(!keyed_client_holds(keyed.shared));
  CHECK(!is_offering || keyed_client_holds(keyed_offered_key()));
}

void keyed_start(void) {
  CHECK(sodium_init() >= 0);
  memset(&keyed, 0, sizeof keyed);
  rig_start();
  rig.config.buffer = buffer;
  rig.config.buffer_size = sizeof buffer;
  rig.config.secure_random = secure_random;
  rig.config.x25519 = x25519;
  rig.after_poll = check_secrets;
  CHECK_STATUS(rig_reset(), PRISEC_OK);
}

prisec_status keyed_answer_with(const prisec_cipher* cipher, uint32_t lifetime, bytes public_key) {
  const bytes id = big_endian(0xa0000000U + ++rig.grants, 4);
  bytes answer = join(join(hex("85 50 'sixteen rand'"), id), cbor_integer(cipher->id));
  answer = join(join(join(answer, cbor_integer(lifetime)), hex("44")), id);
  answer = join(answer, hex(rig.gives_names ? "a2 01 58" : "a1 01 58"));
  answer = join(join(answer, big_endian(public_key.length, 1)), public_key);
  if (rig.gives_names) {
    answer = join(join(answer, hex("02 48")), rig_grant_name());
  }
  const bytes shared = keyed_x25519(hex(GATEWAY_PRIVATE_KEY), keyed_offered_key());
  rig.grant = (peer){cipher, id, peer_agreed_secret(&rig.base, shared, rig_last_offer(), answer)};
  return rig_deliver(rig_response(join(hex("41 c1 3c ff"), answer)));
}

prisec_status keyed_answer(const prisec_cipher* cipher, uint32_t lifetime) {
  return keyed_answer_with(cipher, lifetime, hex(GATEWAY_PUBLIC_KEY));
}
