// Sealing and opening with a raw key and nonce. This is no part of the API: the client owns nonces.
#ifndef PRISEC_CRYPTO_AEAD_H
#define PRISEC_CRYPTO_AEAD_H

#include "../prisec_ciphers.h"

// The most plaintext, and the most associated data, in one message. Up to here CCM's lengths take
// two bytes, and a message with its tag fits a 16-bit size_t.
#define PRISEC_MAX_AEAD_SIZE 0xFEFFU

// What protects one message. The key and the nonce have the cipher's sizes, and a pair of them must
// never seal twice.
struct prisec_aead {
  const prisec_cipher* cipher;
  const uint8_t* key;
  const uint8_t* nonce;
  const uint8_t* aad;
  size_t aad_size;
};

// Returns the cipher with this COSE id from a list that ends in NULL, or NULL.
const prisec_cipher* prisec_cipher_find(const prisec_cipher* const* ciphers, int32_t id);

// Encrypts `size` bytes in place and appends the tag, for which `data` must have room. It fails if
// a size is over the limit or hardware AES fails, and then zeroes the `size` bytes.
bool prisec_aead_seal(const prisec_aead* aead, uint8_t* data, size_t size);

// Decrypts in place `size` bytes that end in the tag. On failure it zeroes them all.
bool prisec_aead_open(const prisec_aead* aead, uint8_t* data, size_t size);

#endif
