// Every implementation against Crypto++ (for Ascon, the portable kernel) at every length.
//
// Usage: differential [--all-alignments] [--no-hardware-aes] [--levels portable,avx2,...]
#include <algorithm>
#include <memory>

#include "harness.h"

namespace prisec::test {
namespace {

// Bytes that end where their allocation does, so that AddressSanitizer sees any step beyond them.
class Placed {
 public:
  Placed(const Bytes& content, size_t misalignment)
      : memory_(static_cast<uint8_t*>(operator new(misalignment + content.size(), kLine))),
        data_(memory_ + misalignment) {
    std::fill(memory_, data_, kCanary);
    std::copy(content.begin(), content.end(), data_);
  }

  Placed(const Placed&) = delete;
  Placed& operator=(const Placed&) = delete;
  ~Placed() { operator delete(memory_, kLine); }

  [[nodiscard]] uint8_t* data() const { return data_; }

  [[nodiscard]] bool starts_with(const Bytes& expected) const {
    return std::all_of(memory_, data_, [](uint8_t byte) { return byte == kCanary; }) &&
           std::equal(expected.begin(), expected.end(), data_);
  }

 private:
  static constexpr std::align_val_t kLine{64};
  static constexpr uint8_t kCanary = 0xa5;

  uint8_t* memory_;
  uint8_t* data_;
};

struct Sample {
  Bytes nonce;
  Bytes aad;
  Bytes plain;
  Bytes sealed;
};

void check_placed(const TestKey& key, const Sample& sample, size_t misalignment) {
  const size_t length = sample.plain.size();
  const Placed aad(sample.aad, misalignment * 3 % 64);
  const Placed plain(sample.plain, misalignment);
  const Placed sealed(Bytes(sample.sealed.size()), misalignment * 5 % 64);
  const auto run = [&](uint32_t operation, const Placed& in, const Placed& out) {
    return key.run(operation, sample.nonce, aad.data(), sample.aad.size(), in.data(), out.data(),
                   length);
  };
  require(run(PRISEC_SEAL, plain, sealed) == PRISEC_OK && sealed.starts_with(sample.sealed),
          "seal");

  sealed.data()[misalignment * 41 % sample.sealed.size()] ^= 1;
  require(run(PRISEC_OPEN, sealed, plain) == PRISEC_FORGED && plain.starts_with(Bytes(length)),
          "forgery");
  sealed.data()[misalignment * 41 % sample.sealed.size()] ^= 1;
  require(run(PRISEC_OPEN, sealed, plain) == PRISEC_OK && plain.starts_with(sample.plain), "open");

  require(run(PRISEC_OPEN, sealed, sealed) == PRISEC_OK && sealed.starts_with(sample.plain),
          "open in place");
  require(run(PRISEC_SEAL, sealed, sealed) == PRISEC_OK && sealed.starts_with(sample.sealed),
          "seal in place");
}

// Every length up to 600 bytes. Beyond that, those around whole blocks, where the kernels change
// paths, up to two of the largest batches after the longest head.
bool is_worth_checking(size_t length) {
  return length <= 600 || (length + 1) % 64 <= 2 || length % 37 == 0;
}

void check(int32_t implementation, const CipherCase& cipher, size_t longest, bool all_alignments) {
  const Bytes key_bytes = random_bytes(cipher.key_bytes, cipher.key_bytes);
  const TestKey key(implementation, cipher, key_bytes);
  const TestKey oracle(implementations(cipher).front(), cipher, key_bytes);
  for (size_t length = 0; length <= longest; ++length) {
    if ((!all_alignments || length > 2200) && !is_worth_checking(length)) {
      continue;
    }
    const size_t aad_length = length % 5 == 0 ? length / 5 : length % 43;
    Sample sample{
        random_bytes(16, length), random_bytes(aad_length, 1), random_bytes(length, 2), {}};
    sample.sealed = oracle.seal(sample.nonce, sample.aad, sample.plain);
    if (length % 3 == 0) {
      // Ciphertext of all ones drives the carries of Poly1305 as far as they go.
      for (size_t i = 0; i < length; ++i) {
        sample.plain[i] ^= static_cast<uint8_t>(~sample.sealed[i]);
      }
      sample.sealed = oracle.seal(sample.nonce, sample.aad, sample.plain);
    }
    const size_t alignments = all_alignments && length <= 300 ? 64 : 1;
    for (size_t i = 0; i < alignments; ++i) {
      try {
        check_placed(key, sample, (length / 3 + i) % 64);
      } catch (const std::exception& error) {
        throw std::runtime_error(std::string(error.what()) + " of " + std::to_string(length) +
                                 " bytes");
      }
    }
  }
}

int run(const std::vector<std::string>& arguments) {
  const auto find = [&](const char* option) {
    return std::find(arguments.begin(), arguments.end(), option);
  };
  std::cout << "Levels " << levels() << ": " << std::flush;
  if (const auto option = find("--levels"); option != arguments.end()) {
    require(option + 1 != arguments.end() && option[1] == levels(),
            "these are not the expected levels");
  }
  const bool software_aes = find("--no-hardware-aes") != arguments.end();
  if (software_aes) {
    require(prisec_set_hardware_aes(0) == PRISEC_OK, "hardware AES cannot be turned off");
    require(implementations(kCiphers[0]).size() == 1, "a kernel still offers AES");
    require((prisec_traits(PRISEC_CRYPTOPP, 1) & PRISEC_HARDWARE_AES) == 0,
            "Crypto++ still has hardware AES");
  }
  const bool all_alignments = find("--all-alignments") != arguments.end();
  return check_all([&](int32_t implementation, const CipherCase& cipher) {
    // The switch gives only AES other code. The rest need just be seen to work under it.
    const bool unchanged = software_aes && std::strncmp(cipher.name, "AES", 3) != 0;
    check(implementation, cipher, unchanged ? 64 : 4200, all_alignments);
    return true;
  });
}

}  // namespace
}  // namespace prisec::test

int main(int argc, char** argv) try {
  return prisec::test::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
