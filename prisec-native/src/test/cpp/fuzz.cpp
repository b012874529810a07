// Reads libFuzzer's input as one use of the C interface: any implementation, cipher, key length,
// operation, sizes, alignment and overlap. Addresses are valid, as the interface demands.
#include <fuzzer/FuzzedDataProvider.h>
#include <sys/mman.h>

#include <algorithm>

#include "harness.h"

namespace prisec::test {
namespace {

constexpr size_t kMaxBytes = 70'000;  // Past AES-CCM's limit.
constexpr size_t kMargin = 64;
constexpr uint8_t kUntouched = 0xA5;

// Memory between two unmapped stretches. Unlike a sanitizer, they also stop code that was compiled
// without one, as Crypto++ is.
class Fenced {
 public:
  Fenced() {
    void* all = mmap(nullptr, 3 * kSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    start_ = static_cast<uint8_t*>(all) + kSize;
    require(all != MAP_FAILED && mprotect(start_, kSize, PROT_READ | PROT_WRITE) == 0, "no memory");
  }

  // Room for so many bytes: against either fence, or at any alignment.
  uint8_t* place(size_t length, FuzzedDataProvider& input) const {
    const size_t gap = input.ConsumeBool() ? input.ConsumeIntegralInRange<size_t>(0, kMargin) : 0;
    uint8_t* bytes = start_ + (input.ConsumeBool() ? gap : kSize - length - gap);
    std::fill(before(bytes), after(bytes + length), kUntouched);
    return bytes;
  }

  uint8_t* place(const Bytes& content, FuzzedDataProvider& input) const {
    return std::copy(content.begin(), content.end(), place(content.size(), input)) - content.size();
  }

  // These bytes, and what is mapped of their margins.
  [[nodiscard]] uint8_t* before(uint8_t* bytes) const { return std::max(start_, bytes - kMargin); }
  [[nodiscard]] uint8_t* after(uint8_t* end) const {
    return std::min(start_ + kSize, end + kMargin);
  }

 private:
  static constexpr size_t kSize = 1 << 18;
  uint8_t* start_;
};

Bytes take(FuzzedDataProvider& input, size_t length) {
  Bytes pattern = input.ConsumeBytes<uint8_t>(input.ConsumeIntegralInRange<size_t>(0, 64));
  pattern.resize(std::max<size_t>(pattern.size(), 1));
  Bytes bytes(length);
  for (size_t i = 0; i < length; ++i) {
    bytes[i] = pattern[i % pattern.size()];
  }
  return bytes;
}

size_t take_length(FuzzedDataProvider& input) {
  const bool is_long = input.ConsumeIntegralInRange(0, 63) == 1;
  return input.ConsumeIntegralInRange<size_t>(0, is_long ? kMaxBytes : 1100);
}

// A key exists exactly if the implementation offers the cipher and the length is the cipher's.
void check_any_key(FuzzedDataProvider& input) {
  static const Fenced kMemory;
  const auto implementation = input.ConsumeBool() ? input.ConsumeIntegral<int32_t>()
                                                  : input.ConsumeIntegralInRange<int32_t>(-1, 4);
  const CipherCase cipher = input.PickValueInArray(kCiphers);
  const int32_t id = input.ConsumeBool() ? input.ConsumeIntegral<int32_t>() : cipher.cose_id;
  prisec_call call{};
  call.length = 8 * input.ConsumeIntegralInRange<uint32_t>(0, 5) + (input.ConsumeBool() ? 1 : 0);
  call.in = address_of(kMemory.place(call.length, input));
  const bool valid = (prisec_traits(implementation, id) & PRISEC_SUPPORTED) != 0 &&
                     std::any_of(kCiphers.begin(), kCiphers.end(), [&](const CipherCase& known) {
                       return known.cose_id == id && known.key_bytes == call.length;
                     });
  const int32_t status = prisec_key_new(implementation, id, address_of(&call));
  require(status == (valid ? PRISEC_OK : PRISEC_INVALID) && valid == (call.key != 0), "key status");
  prisec_key_free(call.key);
}

struct Expected {
  uint32_t operation;
  Bytes in;
  Bytes out;
  int32_t status;
};

// One call, which must give the status and change no byte but those that the status promises.
void check_call(const TestKey& key, const Bytes& nonce, const Bytes& aad, size_t length,
                Expected expected, FuzzedDataProvider& input) {
  static const Fenced kAad;
  static const Fenced kIn;
  static const Fenced kOut;
  const bool shared = input.ConsumeBool();
  const size_t shift = input.ConsumeBool() ? input.ConsumeIntegralInRange<size_t>(0, 99) : 0;
  const size_t in_start = input.ConsumeBool() ? shift : 0;
  const size_t out_start = shared ? shift - in_start : 0;
  const size_t in_end = in_start + expected.in.size();
  const size_t out_end = out_start + expected.out.size();
  const size_t room = shared ? std::max(in_end, out_end) : out_end;
  uint8_t* memory = kOut.place(room, input);
  uint8_t* in = shared ? memory + in_start : kIn.place(expected.in.size(), input);
  std::copy(expected.in.begin(), expected.in.end(), in);
  if (shared && shift != 0 && in_start < out_end && out_start < in_end &&
      expected.status != PRISEC_INVALID) {
    expected.status = PRISEC_OVERLAP;
  }

  uint8_t* first = kOut.before(memory);
  Bytes wanted(first, kOut.after(memory + room));
  if (expected.status == PRISEC_OK || expected.status == PRISEC_FORGED) {
    std::copy(expected.out.begin(), expected.out.end(),
              wanted.data() + (memory - first) + out_start);
  }
  const int32_t status = key.run(expected.operation, nonce, kAad.place(aad, input), aad.size(), in,
                                 memory + out_start, length);
  require(status == expected.status, "another status");
  require(std::equal(wanted.begin(), wanted.end(), first), "other bytes");
  require(shared || std::equal(expected.in.begin(), expected.in.end(), in), "the input changed");
}

void check_message(FuzzedDataProvider& input) {
  const CipherCase cipher = input.PickValueInArray(kCiphers);
  const std::vector<int32_t> offered = implementations(cipher);
  const auto chosen = input.ConsumeIntegralInRange<size_t>(0, offered.size() - 1);
  const Bytes secret = take(input, cipher.key_bytes);
  const TestKey key(offered[chosen], cipher, secret);
  const Bytes nonce = take(input, sizeof(prisec_call::nonce));
  const Bytes aad = take(input, take_length(input));
  const Bytes plain = take(input, take_length(input));
  const auto check = [&](const Expected& expected) {
    check_call(key, nonce, aad, plain.size(), expected, input);
  };
  if (cipher.tag_bytes == 8 && plain.size() > UINT16_MAX) {
    check({PRISEC_SEAL, plain, Bytes(plain.size() + 8), PRISEC_INVALID});
    return;
  }
  const TestKey other(offered[(chosen + 1) % offered.size()], cipher, secret);
  Bytes sealed = other.seal(nonce, aad, plain);
  check({PRISEC_SEAL, plain, sealed, PRISEC_OK});
  check({PRISEC_OPEN, sealed, plain, PRISEC_OK});
  check({input.ConsumeIntegralInRange<uint32_t>(2, UINT32_MAX), plain, sealed, PRISEC_INVALID});
  sealed[input.ConsumeIntegralInRange<size_t>(0, sealed.size() - 1)] ^=
      input.ConsumeIntegralInRange<uint8_t>(1, UINT8_MAX);
  check({PRISEC_OPEN, sealed, Bytes(plain.size()), PRISEC_FORGED});
}

}  // namespace
}  // namespace prisec::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  prisec::test::check_any_key(input);
  prisec::test::check_message(input);
  return 0;
}
