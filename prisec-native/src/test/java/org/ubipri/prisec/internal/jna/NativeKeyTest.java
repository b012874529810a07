package org.ubipri.prisec.internal.jna;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.internal.jna.Subject.bytes;
import static org.ubipri.prisec.internal.jna.Subject.open;
import static org.ubipri.prisec.internal.jna.Subject.seal;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.backend.RawKey;

/** The memory of native keys and calls. */
class NativeKeyTest {
  private static final byte[] NONCE = bytes(12, 1);
  private static final byte[] AAD = bytes(25, 2);

  @BeforeEach
  void needsTheLibrary() {
    Subject.assumeNative();
  }

  /** Each of these keeps its key's own bytes near the start of the native object. */
  static List<Subject> keysKeptAsTheyAre() {
    Subject.assumeNative();
    return Subject.all().stream()
        .filter(subject -> subject.backend() instanceof NativeBackend)
        .filter(subject -> subject.cipher() == Cipher.CHACHA20_POLY1305)
        .toList();
  }

  @ParameterizedTest
  @MethodSource("keysKeptAsTheyAre")
  void closingWipesTheKey(Subject subject) throws IOException {
    byte[] secret = bytes(32, 3);
    NativeKey key = (NativeKey) subject.key(secret);
    assertThat(holdsEndOf(secret, key.address())).isTrue();

    key.close();

    assertThat(holdsEndOf(secret, key.address())).isFalse();
  }

  @Test
  void aForgottenKeyIsWiped() throws Exception {
    byte[] secret = bytes(32, 4);
    long address = forgetKey(secret);

    long deadline = System.nanoTime() + SECONDS.toNanos(30);
    while (holdsEndOf(secret, address) && System.nanoTime() - deadline < 0) {
      System.gc();
      Thread.sleep(10);
    }

    assertThat(holdsEndOf(secret, address)).isFalse();
  }

  private static long forgetKey(byte[] secret) throws IOException {
    NativeKey key = (NativeKey) keysKeptAsTheyAre().get(0).key(secret);
    try {
      assertThat(holdsEndOf(secret, key.address())).isTrue();
      return key.address();
    } finally {
      Reference.reachabilityFence(key);
    }
  }

  @Test
  void closingWaitsForACallThatIsUnderWay() throws Exception {
    NativeKey key = (NativeKey) keysKeptAsTheyAre().get(0).key();
    CallPool pool = Library.get().pool();
    int slot = pool.acquire(key.address());

    CompletableFuture<Void> closing = CompletableFuture.runAsync(key::close);

    try {
      assertThatThrownBy(() -> closing.get(100, MILLISECONDS)).isInstanceOf(TimeoutException.class);
    } finally {
      pool.release(slot);
    }
    assertThat(closing).succeedsWithin(30, SECONDS);
  }

  @Test
  void thePoolIsBoundedAndMakesAThreadWaitWhenItIsEmpty() {
    CallPool pool = new CallPool(2);
    Set<Integer> slots = new HashSet<>();
    for (int i = 0; i < 16; i++) {
      slots.add(pool.acquire(CallPool.NO_KEY));
    }

    var extra = CompletableFuture.supplyAsync(() -> pool.acquire(CallPool.NO_KEY));

    assertThat(slots).hasSize(16);
    assertThatThrownBy(() -> extra.get(100, MILLISECONDS)).isInstanceOf(TimeoutException.class);
    pool.release(5);
    assertThat(extra).succeedsWithin(30, SECONDS).isEqualTo(5);
  }

  @Test
  void neitherKeyNorPlaintextStaysInTheCallsMemory() {
    byte[] secret = bytes(32, 5);
    try (RawKey key = keysKeptAsTheyAre().get(0).key(secret)) {
      assertThat(roomOfThisThread()).doesNotContain(text(secret));
      byte[] sealed = seal(key, NONCE, AAD, secret);
      assertThat(roomOfThisThread()).startsWith(text(sealed));
      assertThat(open(key, NONCE, AAD, sealed)).isEqualTo(secret);
      assertThat(roomOfThisThread()).startsWith(text(new byte[secret.length]));
    }
  }

  @Test
  void aMessageAllocatesNothing() {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Cipher cipher = Cipher.CHACHA20_POLY1305;
    try (RawKey key = Backends.load(NativeMode.REQUIRED).rawKey(cipher, bytes(32, 6))) {
      byte[] array = new byte[5000];
      ByteBuffer plain = ByteBuffer.allocateDirect(4000);
      ByteBuffer sealed = ByteBuffer.allocateDirect(4016);
      int rounds = 1000;
      long allocated = 0;
      for (int pass = 0; pass < 2; pass++) { // The first loads classes and links method handles.
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int round = 0; round < rounds; round++) {
          int length = round % 2 == 0 ? 64 : 4000;
          key.seal(NONCE, AAD, array, 0, length, array, 0);
          key.open(NONCE, AAD, array, 0, length + cipher.tagBytes(), array, 0);
          key.seal(NONCE, AAD, plain.clear(), sealed.clear());
          key.open(NONCE, AAD, sealed.flip(), plain.clear());
        }
        allocated = threads.getCurrentThreadAllocatedBytes() - before;
      }
      // The smallest object has 16 bytes, so one in any kind of call would far exceed this.
      assertThat(allocated).isLessThan(rounds);
    }
  }

  @Test
  void aMessageTooLongToPinIsCopied() {
    for (Subject subject : keysKeptAsTheyAre()) {
      try (RawKey key = subject.key();
          RawKey reference = subject.reference().key()) {
        CipherContractTest.checkAgreement(subject, key, reference, 1000, (16 << 20) + 1);
      }
    }
  }

  private static String roomOfThisThread() {
    CallPool pool = Library.get().pool();
    int slot = pool.acquire(CallPool.NO_KEY);
    try {
      return ISO_8859_1.decode(pool.call(slot).room()).toString();
    } finally {
      pool.release(slot);
    }
  }

  /** Looks for the end of a key only, as the allocator writes over the start of a freed block. */
  private static boolean holdsEndOf(byte[] secret, long address) throws IOException {
    byte[] memory = new byte[64];
    try (RandomAccessFile self = new RandomAccessFile("/proc/self/mem", "r")) {
      self.seek(address);
      self.readFully(memory);
    }
    return text(memory).contains(text(secret).substring(20));
  }

  private static String text(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }
}
