package org.ubipri.prisec.bench.internal.paper;

import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.ubipri.prisec.bench.internal.measure.Contender;
import org.ubipri.prisec.bench.internal.timing.Stopwatch;
import org.ubipri.prisec.bench.internal.timing.Timeline;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.Cipher.Family;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.backend.RawKey;

/**
 * The experiment of Saraiva, Leithardt et al., "PRISEC", Sensors 19(19):4312, 2019. Like the paper,
 * it takes one cipher after another, has no warm-up, and reports means.
 */
public final class PaperProtocol {
  public static final int ROUNDS = 100;

  public static final List<Cipher> CIPHERS =
      Stream.of(
              Family.AES, Family.RC6, Family.TWOFISH, Family.SPECK128, Family.LEA, Family.CHACHA20)
          .flatMap(family -> Stream.of(Cipher.values()).filter(it -> it.family() == family))
          .toList();

  private static final List<Integer> PACKET_MIB = List.of(1, 5, 10);
  private static final int CHACHA_AAD_BYTES = 16;
  private static final int MIB = 1 << 20;

  private final int rounds;
  private final Timeline timeline;
  private final SecureRandom random = new SecureRandom();
  private long doneMib;
  private long totalMib;

  public PaperProtocol(int rounds, Timeline timeline) {
    this.rounds = rounds;
    this.timeline = timeline;
  }

  /** The paper's library, Crypto++, or else the Java backend that would serve such packets. */
  public static Contender contender(Backends backends, Cipher cipher) {
    return new Contender(
        cipher,
        backends.available(cipher).stream()
            .filter(backend -> backend.name().equals("cryptopp"))
            .findFirst()
            .orElseGet(() -> backends.route(cipher, MIB)));
  }

  /**
   * Runs the experiment.
   *
   * @param hardwareAes whether the contenders' AES runs on the processor's instructions
   */
  public List<PaperRow> run(String stage, List<Contender> contenders, boolean hardwareAes)
      throws InterruptedException {
    List<byte[]> packets = PACKET_MIB.stream().map(mib -> randomBytes(mib * MIB)).toList();
    timeline.begin(stage, Duration.ZERO);
    doneMib = 0;
    totalMib = (long) contenders.size() * rounds * PACKET_MIB.stream().mapToInt(it -> it).sum();
    List<PaperRow> rows = new ArrayList<>();
    for (Contender contender : contenders) {
      for (byte[] packet : packets) {
        rows.add(measure(contender, packet, hardwareAes));
      }
    }
    return rows;
  }

  private PaperRow measure(Contender contender, byte[] packet, boolean hardwareAes)
      throws InterruptedException {
    Cipher cipher = contender.cipher();
    int mib = packet.length / MIB;
    byte[] sealed = new byte[packet.length + cipher.tagBytes()];
    byte[] opened = new byte[packet.length];
    double encryptNanos = 0;
    double decryptNanos = 0;
    for (int round = 0; round < rounds; round++) {
      double[] nanos = round(contender, packet, sealed, opened);
      encryptNanos += nanos[0];
      decryptNanos += nanos[1];
      doneMib += mib;
      timeline.tick((double) doneMib / totalMib);
    }
    return new PaperRow(
        cipher,
        hardwareAes && cipher.family() == Family.AES,
        mib,
        1e9 * mib * rounds / encryptNanos,
        1e9 * mib * rounds / decryptNanos,
        contender.backend().name(),
        rounds);
  }

  /** The key and the IV are new in each round, and are made outside the timing. */
  private double[] round(Contender contender, byte[] packet, byte[] sealed, byte[] opened) {
    Cipher cipher = contender.cipher();
    byte[] key = randomBytes(cipher.keyBytes());
    byte[] iv = randomBytes(cipher.nonceBytes());
    byte[] aad = randomBytes(cipher.family() == Family.CHACHA20 ? CHACHA_AAD_BYTES : 0);
    Arrays.fill(opened, (byte) 0);
    Stopwatch watch = new Stopwatch(timeline.clock());
    try (RawKey sender = contender.backend().rawKey(cipher, key);
        RawKey receiver = contender.backend().rawKey(cipher, key)) {
      watch.start();
      sender.seal(iv, aad, packet, 0, packet.length, sealed, 0);
      watch.lap();
      watch.start();
      boolean authentic = receiver.open(iv, aad, sealed, 0, sealed.length, opened, 0);
      watch.lap();
      if (!authentic || !Arrays.equals(packet, opened)) {
        throw contender.failedRoundTrip(packet.length);
      }
    }
    return watch.nanosEach(1);
  }

  private byte[] randomBytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
