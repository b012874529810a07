// The ciphers that a client can offer. prisec.h includes this.
//
// An application chooses its ciphers by naming them in a list, and the linker leaves out the rest.
// That needs no compiler flag, so it works in the Arduino IDE too:
//
//     static const prisec_cipher* const ciphers[] = {&prisec_chacha20_poly1305,
//                                                    &prisec_ascon_aead128, NULL};
//
// None of them branches on a secret, and only on an AVR, which has no cache, does one index by it.
#ifndef PRISEC_CIPHERS_H_
#define PRISEC_CIPHERS_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "crypto/mode.h"

#ifdef __cplusplus
extern "C" {
#endif

// A board's AES: encrypts one 16-byte block in place, under a key of `key_size` bytes. The key may
// differ from call to call. Returning false fails the whole message.
typedef bool prisec_block_function(const uint8_t* key, uint8_t key_size, uint8_t* block);

// Use the objects and the macros below, and never fill one in yourself.
typedef struct prisec_cipher {
  int32_t id;        // COSE's, as `prisec ciphers` lists it
  uint8_t key_size;  // in bytes, as are the next two
  uint8_t nonce_size;
  uint8_t tag_size;

  prisec_mode* mode;             // private
  prisec_block_function* block;  // private
} prisec_cipher;

// The one to start with: its 256-bit key meets every floor. It is constant-time only if the
// processor's multiplication is, so not on an MSP430 or an ATtiny without a multiplier.
extern const prisec_cipher prisec_chacha20_poly1305;

// NIST's standard for small devices, which needs no multiplier. Its 128-bit key meets only the
// lowest floor, so list a cipher with a longer key beside it.
extern const prisec_cipher prisec_ascon_aead128;

// In software. If the board has AES in hardware, use the macros below instead.
extern const prisec_cipher prisec_aes_128_gcm, prisec_aes_192_gcm, prisec_aes_256_gcm;

// With 8-byte tags. The default policy grants them only to a device that offers nothing else.
extern const prisec_cipher prisec_aes_ccm_16_64_128, prisec_aes_ccm_16_64_256;

// The default policy allows these, and `standards-only` does not.
extern const prisec_cipher prisec_speck128_128_gcm, prisec_speck128_192_gcm,
    prisec_speck128_256_gcm;
extern const prisec_cipher prisec_lea_128_gcm, prisec_lea_192_gcm, prisec_lea_256_gcm;

// Granted only under a policy that names it.
extern const prisec_cipher prisec_acorn_128;

// The AES ciphers around a board's hardware. List one in place of its namesake above, and the
// software AES stays out of the firmware:
//
//     static const prisec_cipher board_aes_gcm = PRISEC_AES_256_GCM_WITH(board_aes_encrypt);
#define PRISEC_AES_128_GCM_WITH(aes) \
  { 1, 16, 12, 16, prisec_gcm_mode, aes }
#define PRISEC_AES_192_GCM_WITH(aes) \
  { 2, 24, 12, 16, prisec_gcm_mode, aes }
#define PRISEC_AES_256_GCM_WITH(aes) \
  { 3, 32, 12, 16, prisec_gcm_mode, aes }
#define PRISEC_AES_CCM_16_64_128_WITH(aes) \
  { 10, 16, 13, 8, prisec_ccm_mode, aes }
#define PRISEC_AES_CCM_16_64_256_WITH(aes) \
  { 11, 32, 13, 8, prisec_ccm_mode, aes }

// Zeroes memory in a way that the compiler does not remove. Use it on an export once it is
// provisioned, and on a prisec_client that is no longer needed, since that holds a grant's keys.
void prisec_wipe(void* memory, size_t size);

#ifdef __cplusplus
}
#endif

#endif  // PRISEC_CIPHERS_H_
