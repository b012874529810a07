package org.ubipri.prisec.comparison.profile;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.internal.backend.Backend;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.backend.RawKey;

/** Gives each JMH iteration to the next entry. It shares no code with benchmark mode. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class RoundTrips {
  private static final int OSCORE_AAD_BYTES = 25;

  @Param("OFF")
  public NativeMode mode;

  /** Separated by spaces. */
  @Param("AES-128-GCM/jdk/128")
  public String entries;

  private final List<Work> works = new ArrayList<>();
  private int turn = -1;
  private Work current;

  @Setup(Level.Trial)
  public void prepare() {
    Backends backends = Backends.load(mode);
    Map<Integer, byte[][]> buffers = new HashMap<>();
    for (Entry entry : Stream.of(entries.split(" ")).map(Entry::decode).toList()) {
      Backend backend =
          backends.available(entry.cipher()).stream()
              .filter(it -> it.name().equals(entry.backend()))
              .findFirst()
              .orElseThrow();
      works.add(
          new Work(entry, backend, buffers.computeIfAbsent(entry.bytes(), RoundTrips::buffers)));
    }
  }

  private static byte[][] buffers(int bytes) {
    byte[] plain = new byte[bytes];
    new Random(bytes).nextBytes(plain);
    return new byte[][] {plain, new byte[bytes + 16], new byte[bytes]};
  }

  @Setup(Level.Iteration)
  public void nextTurn() {
    turn = (turn + 1) % works.size();
    current = works.get(turn);
  }

  @Benchmark
  public byte[] run() {
    return current.run();
  }

  private static final class Work {
    private final RawKey sender;
    private final RawKey receiver;
    private final ByteBuffer nonce;
    private final byte[] aad = new byte[OSCORE_AAD_BYTES];
    private final byte[] plain;
    private final byte[] sealed;
    private final byte[] opened;
    private long counter;

    Work(Entry entry, Backend backend, byte[][] buffers) {
      Cipher cipher = entry.cipher();
      byte[] key = new byte[cipher.keyBytes()];
      new Random(1).nextBytes(key);
      sender = backend.rawKey(cipher, key);
      receiver = backend.rawKey(cipher, key);
      nonce = ByteBuffer.allocate(cipher.nonceBytes());
      plain = buffers[0];
      sealed = buffers[1];
      opened = buffers[2];
    }

    @SuppressWarnings("ByteBufferBackingArray") // The nonce is allocated here.
    byte[] run() {
      byte[] next = nonce.putLong(0, ++counter).array();
      sender.seal(next, aad, plain, 0, plain.length, sealed, 0);
      if (!receiver.open(
          next, aad, sealed, 0, plain.length + sender.cipher().tagBytes(), opened, 0)) {
        throw new IllegalStateException("A genuine message did not open");
      }
      return opened;
    }
  }
}
