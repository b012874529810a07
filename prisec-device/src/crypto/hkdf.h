// HKDF-SHA-256 (RFC 5869) for up to 32 bytes of output. `info` arrives in pieces, so that nobody
// has to buffer it.
#ifndef PRISEC_CRYPTO_HKDF_H
#define PRISEC_CRYPTO_HKDF_H

#include <stddef.h>
#include <stdint.h>

#include "sha256.h"

typedef struct {
  prisec_sha256 hash;
  uint8_t key[PRISEC_SHA256_SIZE];
} prisec_hkdf;

// Extracts a key from the secret. A pointer may be NULL if its size is 0.
void prisec_hkdf_start(prisec_hkdf* hkdf, const uint8_t* salt, size_t salt_size,
                       const uint8_t* secret, size_t secret_size);

// Appends to `info`.
void prisec_hkdf_info(prisec_hkdf* hkdf, const uint8_t* info, size_t size);

// Writes `size` bytes, which must be at most 32, and wipes `hkdf`. They may replace the secret.
void prisec_hkdf_finish(prisec_hkdf* hkdf, uint8_t* output, uint8_t size);

#endif
