// The C interface of libprisec. It is private to the jar that it is built with, and any release may
// change it. No function throws or aborts: each failure is a status.
//
// Addresses travel as uint64_t, so that one Java binding and one layout fit every platform.
#pragma once

#include <stdint.h>  // NOLINT(modernize-deprecated-headers): this is C.

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

enum {
  // Raised with every change to this file or to java.cpp's functions.
  PRISEC_ABI_VERSION = 2,

  // Implementations. From PRISEC_PORTABLE up they are the levels of the kernels, each of which
  // needs more of the processor than the one before.
  PRISEC_CRYPTOPP = 0,
  PRISEC_PORTABLE = 1,

  // Statuses.
  PRISEC_OK = 0,
  PRISEC_FORGED = 1,
  PRISEC_INVALID = 2,
  PRISEC_NO_MEMORY = 3,
  PRISEC_FAILED = 4,
  PRISEC_OVERLAP = 5,

  // Bits of prisec_traits.
  PRISEC_SUPPORTED = 1,
  PRISEC_CONSTANT_TIME = 2,
  PRISEC_HARDWARE_AES = 4,
  PRISEC_CARRYLESS_MULTIPLY = 8,

  // Operations.
  PRISEC_SEAL = 0,
  PRISEC_OPEN = 1,
};

// One message. The tag follows the ciphertext.
struct prisec_call {
  uint64_t key;
  uint64_t aad;
  uint64_t in;
  uint64_t out;
  uint32_t aad_length;
  uint32_t length;  // Of the plaintext.
  uint32_t operation;
  uint32_t holders;  // For prisec_run_java only.
  uint8_t nonce[16];
};

int32_t prisec_abi_version(void);

// Allows or forbids the use of AES instructions, before the first key. The first choice stands:
// a different one later is PRISEC_INVALID.
int32_t prisec_set_hardware_aes(int32_t allowed);

// The name of an implementation, or null if this processor cannot run it.
const char* prisec_implementation_name(int32_t implementation);

// What an implementation offers for the cipher with this COSE id, on this processor.
int32_t prisec_traits(int32_t implementation, int32_t cipher);

// Expands the `length` bytes at `in` of the prisec_call at this address, and sets its `key`. Any
// number of threads may then use that key at once.
int32_t prisec_key_new(int32_t implementation, int32_t cipher, uint64_t call);

// The name of the code that serves this key, as that code itself gives it.
const char* prisec_key_implementation(uint64_t key);

// Wipes and frees a key that no thread is using.
void prisec_key_free(uint64_t key);

// Seals or opens the prisec_call at this address. If input and output overlap without being equal,
// the message is too long or the operation is unknown, nothing is touched. After any other failure
// the output is zeroed.
int32_t prisec_run(uint64_t call);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
