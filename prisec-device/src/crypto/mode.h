// Private: what prisec_ciphers.h and the client's memory need to know about a cipher's insides.
#ifndef PRISEC_CRYPTO_MODE_H
#define PRISEC_CRYPTO_MODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PRISEC_MAX_KEY_SIZE 32
#define PRISEC_MAX_NONCE_SIZE 16
#define PRISEC_MAX_TAG_SIZE 16

typedef struct prisec_aead prisec_aead;

// Encrypts or decrypts in place, and writes the tag, which it does not check.
typedef bool prisec_mode(const prisec_aead* aead, uint8_t* data, size_t size, bool opening,
                         uint8_t* tag);

prisec_mode prisec_gcm_mode, prisec_ccm_mode;

#ifdef __cplusplus
}
#endif

#endif
