// SHA-256 (FIPS 180-4), in the steps that let HMAC work without a second buffer.
#ifndef PRISEC_CRYPTO_SHA256_H
#define PRISEC_CRYPTO_SHA256_H

#include <stddef.h>
#include <stdint.h>

#define PRISEC_SHA256_SIZE 32
#define PRISEC_SHA256_BLOCK_SIZE 64

typedef struct {
  uint32_t size;
  uint32_t state[8];
  // Input waits here, and then becomes the message schedule.
  union {
    uint8_t bytes[PRISEC_SHA256_BLOCK_SIZE];
    uint32_t words[16];
  } block;
} prisec_sha256;

void prisec_sha256_start(prisec_sha256* hash);

// Starts a hash whose first 64 bytes are already in `hash->block`.
void prisec_sha256_start_with_block(prisec_sha256* hash);

// One hash takes less than 512 MiB in all.
void prisec_sha256_update(prisec_sha256* hash, const uint8_t* data, size_t size);

// Hashes the padding. After this, `hash->block` is free for other use.
void prisec_sha256_finish(prisec_sha256* hash);

// Writes the digest of a finished hash.
void prisec_sha256_digest(const prisec_sha256* hash, uint8_t* digest);

#endif
