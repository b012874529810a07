#include "peer.h"

#include "crypto/aead.h"
#include "crypto/hkdf.h"

static bytes cbor_head(uint8_t type, uint64_t value) {
  if (value < 24) {
    return big_endian(type + value, 1);
  }
  const size_t log_length = (size_t)(value > UINT8_MAX) + (size_t)(value > UINT16_MAX);
  return join(big_endian(type + 24U + log_length, 1), big_endian(value, 1U << log_length));
}

bytes cbor_integer(int64_t value) {
  return value < 0 ? cbor_head(0x20, (uint64_t)(-1 - value)) : cbor_head(0, (uint64_t)value);
}

static bytes cbor_bytes(bytes value) { return join(cbor_head(0x40, value.length), value); }

static bytes hkdf(bytes secret, bytes info, uint8_t length) {
  bytes output = {length, {0}};
  prisec_hkdf state;
  prisec_hkdf_start(&state, NULL, 0, secret.at, secret.length);
  prisec_hkdf_info(&state, info.at, info.length);
  prisec_hkdf_finish(&state, output.at, length);
  return output;
}

static bytes derive(const peer* context, bytes id, const char* label, uint8_t length) {
  bytes info = join(join(hex("85"), cbor_bytes(id)), hex("f6"));
  info = join(join(info, cbor_integer(context->cipher->id)), hex(label));
  return hkdf(context->secret, join(info, cbor_integer(length)), length);
}

bytes peer_grant_secret(const peer* base, bytes offer, bytes answer) {
  const bytes info = join(hex("83 6e 'PRISEC-GRANT-1'"), cbor_bytes(offer));
  return hkdf(base->secret, join(info, cbor_bytes(answer)), 32);
}

bytes peer_agreed_secret(const peer* base, bytes shared, bytes offer, bytes answer) {
  const bytes info = join(hex("83 6e 'PRISEC-GRANT-2'"), cbor_bytes(offer));
  return hkdf(join(base->secret, shared), join(info, cbor_bytes(answer)), 32);
}

static bytes nonce_for(const peer* context, bytes id, uint64_t sequence) {
  const uint8_t size = context->cipher->nonce_size;
  bytes nonce = join(big_endian(id.length, 1), big_endian(0, size - 6 - id.length));
  nonce = join(join(nonce, id), big_endian(sequence, 5));
  const bytes common_iv = derive(context, hex(""), "62 'IV'", size);
  for (size_t i = 0; i < size; i++) {
    nonce.at[i] ^= common_iv.at[i];
  }
  return nonce;
}

static bytes aad_for(const sent_request* request) {
  bytes external = join(hex("85 01 81"), cbor_integer(request->context.cipher->id));
  external = join(join(external, cbor_bytes(request->kid)), cbor_bytes(request->partial_iv));
  return join(hex("83 68 'Encrypt0' 40"), cbor_bytes(join(external, hex("40"))));
}

sent_request peer_parse(bytes datagram) {
  sent_request request = {.datagram = datagram, .outer_code = datagram.at[1]};
  CHECK(datagram.at[0] >> 4 == 4);
  request.id = (uint16_t)(datagram.at[2] << 8 | datagram.at[3]);
  request.token = bytes_of(datagram.at + 4, datagram.at[0] & 15);
  const uint8_t* at = datagram.at + 4 + request.token.length;
  request.outer_observe = *at == 0x60;
  at += request.outer_observe;
  CHECK(*at >> 4 == (request.outer_observe ? 3 : 9));
  const size_t option_length = *at++ & 15;
  CHECK((*at & 0xf8) == 0x08);
  request.partial_iv = bytes_of(at + 1, *at & 7);
  CHECK(request.partial_iv.length == 1 || request.partial_iv.at[0] != 0);
  for (size_t i = 0; i < request.partial_iv.length; i++) {
    request.sequence = request.sequence << 8 | request.partial_iv.at[i];
  }
  request.kid = tail(bytes_of(at, option_length), 1 + request.partial_iv.length);
  at += option_length;
  CHECK(*at++ == 0xff);
  request.ciphertext = tail(datagram, (size_t)(at - datagram.at));
  return request;
}

void peer_open(const peer* context, sent_request* request) {
  CHECK_BYTES(request->kid, context->device_id);
  request->context = *context;
  const bytes key = derive(context, context->device_id, "63 'Key'", context->cipher->key_size);
  const bytes nonce = nonce_for(context, context->device_id, request->sequence);
  const bytes aad = aad_for(request);
  const prisec_aead aead = {context->cipher, key.at, nonce.at, aad.at, aad.length};
  request->plaintext = request->ciphertext;
  CHECK(prisec_aead_open(&aead, request->plaintext.at, request->plaintext.length));
  request->plaintext.length -= context->cipher->tag_size;
}

bytes peer_header(int type, uint8_t code, uint16_t id, bytes token) {
  const uint8_t start[] = {(uint8_t)(0x40U | (size_t)type << 4 | token.length), code};
  return join(join(bytes_of(start, sizeof start), big_endian(id, 2)), token);
}

static bytes oscore_option(uint64_t sequence) {
  if (sequence == NO_PARTIAL_IV) {
    return hex("90");
  }
  size_t length = 1;
  while (sequence >> 8 * length != 0) {
    length++;
  }
  return join(big_endian((0x91 + length) << 8 | length, 2), big_endian(sequence, length));
}

bytes peer_respond(const sent_request* request, int type, uint16_t id, uint64_t sequence,
                   bytes plaintext) {
  const peer* context = &request->context;
  const bytes key = derive(context, hex(""), "63 'Key'", context->cipher->key_size);
  const bytes nonce = sequence == NO_PARTIAL_IV
                          ? nonce_for(context, request->kid, request->sequence)
                          : nonce_for(context, hex(""), sequence);
  const bytes aad = aad_for(request);
  const prisec_aead aead = {context->cipher, key.at, nonce.at, aad.at, aad.length};
  bytes sealed = join(plaintext, big_endian(0, context->cipher->tag_size));
  CHECK(prisec_aead_seal(&aead, sealed.at, plaintext.length));
  const bytes header = peer_header(type, PRISEC_CODE(2, 4), id, request->token);
  return join(join(join(header, oscore_option(sequence)), hex("ff")), sealed);
}
