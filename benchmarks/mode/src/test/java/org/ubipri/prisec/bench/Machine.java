package org.ubipri.prisec.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.IntToDoubleFunction;
import org.ubipri.prisec.bench.internal.timing.Clock;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.internal.backend.Backend;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.backend.RawKey;

/** A machine in virtual time, whose backends cost what a test says and which has a power draw. */
public final class Machine implements Clock {
  static final double IDLE_WATTS = 4;
  static final double LOAD_WATTS = 10;

  /** Stretches each operation, as other work on the machine would. */
  DoubleSupplier slowdown = () -> 1;

  /** The share of each operation for which the thread has a core. */
  double coreShare = 1;

  /** Hears of the power after each operation or sleep, to move a sensor. */
  Consumer<Double> sensor = watts -> {};

  double joules;
  private final Backends real = Backends.load(NativeMode.OFF);
  private double nanos;
  private double busyNanos;

  @Override
  public long nanos() {
    return (long) nanos;
  }

  @Override
  public long busyNanos() {
    return (long) busyNanos;
  }

  @Override
  public void sleep(Duration time) {
    pass((double) time.toNanos(), IDLE_WATTS);
  }

  private void work(double cost) {
    double time = cost * slowdown.getAsDouble();
    busyNanos += coreShare * time;
    pass(time, LOAD_WATTS);
  }

  private void pass(double time, double watts) {
    nanos += time;
    joules += watts * time / 1e9;
    sensor.accept(watts);
  }

  /** Decrypting takes twice as long as encrypting, and a new key 50 us. */
  public Priced backend(String name, IntToDoubleFunction encryptNanos) {
    return new Priced(name, encryptNanos);
  }

  /** Real ciphers at a made-up price. */
  public final class Priced implements Backend {
    /** Each message that was sealed, as its key, nonce, length and length of associated data. */
    public final List<String> sealed = new ArrayList<>();

    /** At this size it reports success and writes nothing. */
    public int faultyAt = -1;

    private final String name;
    private final IntToDoubleFunction encryptNanos;

    private Priced(String name, IntToDoubleFunction encryptNanos) {
      this.name = name;
      this.encryptNanos = encryptNanos;
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public boolean supports(Cipher cipher) {
      return true;
    }

    @Override
    public boolean isConstantTime(Cipher cipher) {
      return false;
    }

    @Override
    public double estimatedNanos(Cipher cipher, int messageBytes) {
      return 1;
    }

    @Override
    public RawKey rawKey(Cipher cipher, byte[] key) {
      work(50_000);
      RawKey inner = real.rawKey(cipher, key);
      String keyText = HexFormat.of().formatHex(key);
      return new RawKey(cipher, key) {
        @Override
        protected void encrypt(
            byte[] nonce, byte[] aad, byte[] in, int from, int length, byte[] out, int to) {
          work(encryptNanos.applyAsDouble(length));
          sealed.add(
              keyText + " " + HexFormat.of().formatHex(nonce) + " " + length + " " + aad.length);
          inner.seal(nonce, aad, in, from, length, out, to);
        }

        @Override
        protected boolean decrypt(
            byte[] nonce, byte[] aad, byte[] in, int from, int length, byte[] out, int to) {
          work(2 * encryptNanos.applyAsDouble(length));
          return length == faultyAt
              || inner.open(nonce, aad, in, from, length + cipher.tagBytes(), out, to);
        }

        @Override
        public void close() {
          inner.close();
        }
      };
    }
  }
}
