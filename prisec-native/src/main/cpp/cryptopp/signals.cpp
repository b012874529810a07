// Crypto++ probes the processor under a SIGILL handler of its own, and puts the old one back
// without its flags, which later crashes a JVM. The linker sends its calls of signal() here.
#include <csignal>

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name.
extern "C" sighandler_t __wrap_signal(int /*number*/, sighandler_t /*handler*/) {
#if defined(__x86_64__) || defined(__i386__)
  // Here the handler guards CPUID, which cannot trap. An error would hide every feature.
  return SIG_DFL;
#else
  // The probe then answers no, which leaves what the kernel reports in AT_HWCAP.
  return SIG_ERR;
#endif
}
