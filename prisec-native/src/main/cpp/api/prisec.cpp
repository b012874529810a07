#include "api/prisec.h"

#include <array>
#include <atomic>
#include <cstring>
#include <new>

#include "common/address.h"
#include "common/bytes.h"
#include "common/implementation.h"
#include "common/secret.h"
#include "cryptopp/cryptopp.h"

namespace prisec {
namespace {

// Crypto++ lays out an AES key by what the processor offers, so the offer is fixed by the first
// key.
enum class AesSwitch { kUndecided, kOn, kOff };
std::atomic<AesSwitch> aes_switch{AesSwitch::kUndecided};

AesSwitch settle_aes_switch(AesSwitch wanted) {
  AesSwitch found = AesSwitch::kUndecided;
  return aes_switch.compare_exchange_strong(found, wanted) ? wanted : found;
}

template <class Action>
int32_t without_exceptions(Action action) noexcept {
  try {
    return action();
  } catch (const std::bad_alloc&) {
    return PRISEC_NO_MEMORY;
  } catch (...) {
    return PRISEC_FAILED;
  }
}

bool overlaps(const prisec_call& call, uint32_t tag_bytes) {
  const uint64_t in_end = call.in + call.length + (call.operation == PRISEC_OPEN ? tag_bytes : 0);
  const uint64_t out_end = call.out + call.length + (call.operation == PRISEC_OPEN ? 0 : tag_bytes);
  return call.in != call.out && call.in < out_end && call.out < in_end;
}

int32_t open(const Key& key, const Message& message) {
  std::array<uint8_t, kMaxTagBytes> expected{};
  key.decrypt(message, expected.data());
  const bool authentic =
      equal_secrets(expected.data(), message.in + message.length, key.tag_bytes());
  wipe(expected);
  return authentic ? PRISEC_OK : PRISEC_FORGED;
}

}  // namespace
}  // namespace prisec

using namespace prisec;  // NOLINT(google-build-using-namespace): C linkage puts these outside it.

int32_t prisec_abi_version() { return PRISEC_ABI_VERSION; }

int32_t prisec_set_hardware_aes(int32_t allowed) {
  const AesSwitch wanted = allowed != 0 ? AesSwitch::kOn : AesSwitch::kOff;
  if (settle_aes_switch(wanted) != wanted) {
    return PRISEC_INVALID;
  }
  if (wanted == AesSwitch::kOff) {
    cryptopp::disable_hardware_aes();
  }
  return PRISEC_OK;
}

const char* prisec_implementation_name(int32_t implementation) {
  const Implementation* found = find_implementation(implementation);
  return found == nullptr ? nullptr : found->name;
}

int32_t prisec_traits(int32_t implementation, int32_t cipher) {
  const Implementation* found = find_implementation(implementation);
  const Cipher* known = find_cipher(cipher);
  return found == nullptr || known == nullptr ? 0 : found->traits(known->family);
}

int32_t prisec_key_new(int32_t implementation, int32_t cipher, uint64_t call) {
  auto& request = *pointer_at<prisec_call>(call);
  const Implementation* found = find_implementation(implementation);
  const Cipher* known = find_cipher(cipher);
  settle_aes_switch(AesSwitch::kOn);
  if (found == nullptr || known == nullptr || request.length != known->key_bytes ||
      (found->traits(known->family) & PRISEC_SUPPORTED) == 0) {
    return PRISEC_INVALID;
  }
  return without_exceptions([&] {
    request.key = address_of(found->new_key(*known, pointer_at<const uint8_t>(request.in)));
    return PRISEC_OK;
  });
}

const char* prisec_key_implementation(uint64_t key) {
  return pointer_at<const Key>(key)->implementation();
}

void prisec_key_free(uint64_t key) { delete pointer_at<Key>(key); }

int32_t prisec_run(uint64_t call) {
  const auto& request = *pointer_at<const prisec_call>(call);
  const Key& key = *pointer_at<const Key>(request.key);
  const Message message{request.nonce,
                        pointer_at<const uint8_t>(request.aad),
                        request.aad_length,
                        pointer_at<const uint8_t>(request.in),
                        pointer_at<uint8_t>(request.out),
                        request.length};
  if (request.operation > PRISEC_OPEN || message.length > key.max_message_bytes()) {
    return PRISEC_INVALID;
  }
  if (overlaps(request, key.tag_bytes())) {
    return PRISEC_OVERLAP;
  }
  const int32_t status = without_exceptions([&]() -> int32_t {
    if (request.operation == PRISEC_OPEN) {
      return open(key, message);
    }
    key.encrypt(message, message.out + message.length);
    return PRISEC_OK;
  });
  if (status != PRISEC_OK && message.length > 0) {
    std::memset(message.out, 0, message.length);
  }
  return status;
}
