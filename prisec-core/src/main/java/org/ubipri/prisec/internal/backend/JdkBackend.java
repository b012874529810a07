package org.ubipri.prisec.internal.backend;

import static javax.crypto.Cipher.DECRYPT_MODE;
import static javax.crypto.Cipher.ENCRYPT_MODE;

import java.security.GeneralSecurityException;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import javax.crypto.AEADBadTagException;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.Cipher.Family;
import org.ubipri.prisec.device.Capabilities;
import org.ubipri.prisec.device.HardwareClass;
import org.ubipri.prisec.device.Support;
import org.ubipri.prisec.error.UnavailableException;

/** AES-GCM and ChaCha20-Poly1305 from the JDK's own provider. */
final class JdkBackend implements Backend {
  private static final int TAG_BYTES = 16;

  private final boolean hardwareAesAllowed;
  private final BooleanSupplier isAesGcmAccelerated;

  /**
   * A running JVM cannot be told to leave the AES instructions alone, so its AES then stays out.
   */
  JdkBackend(boolean hardwareAesAllowed) {
    this(hardwareAesAllowed, () -> Processor.ACCELERATES_AES_GCM);
  }

  JdkBackend(boolean hardwareAesAllowed, BooleanSupplier isAesGcmAccelerated) {
    this.hardwareAesAllowed = hardwareAesAllowed;
    this.isAesGcmAccelerated = isAesGcmAccelerated;
  }

  @Override
  public String name() {
    return "jdk";
  }

  @Override
  public boolean supports(Cipher cipher) {
    return (cipher.family() == Family.AES && hardwareAesAllowed)
        || cipher.family() == Family.CHACHA20;
  }

  @Override
  public Optional<String> obstacle(Cipher cipher) {
    return cipher.family() == Family.AES ? Optional.of("hardware AES is off") : Optional.empty();
  }

  /** The JDK's AES looks up tables until the JIT compiler swaps in the processor's instructions. */
  @Override
  public boolean isConstantTime(Cipher cipher) {
    return cipher.family() == Family.CHACHA20;
  }

  @Override
  public double estimatedNanos(Cipher cipher, int messageBytes) {
    if (cipher.family() == Family.CHACHA20) {
      return 900 + 4.7 * messageBytes;
    }
    return isAesGcmAccelerated.getAsBoolean()
        ? 480 + 0.24 * messageBytes
        : 1400 + 22.5 * messageBytes;
  }

  @Override
  public RawKey rawKey(Cipher cipher, byte[] key) {
    return new EngineKey(cipher, key, bytes -> engine(cipher, bytes));
  }

  private static JdkEngine engine(Cipher cipher, byte[] key) {
    return switch (cipher.family()) {
      case AES ->
          new JdkEngine(
              "AES/GCM/NoPadding",
              new SecretKeySpec(key, "AES"),
              nonce -> new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce));
      case CHACHA20 ->
          new JdkEngine(
              "ChaCha20-Poly1305", new SecretKeySpec(key, "ChaCha20"), IvParameterSpec::new);
      default -> throw new IllegalArgumentException("The JDK has no " + cipher);
    };
  }

  /** Asked on first need. Where it is unknown, as on Windows, the instructions are likely there. */
  private static final class Processor {
    static final HardwareClass HARDWARE = Capabilities.detect().hardwareClass();
    static final boolean ACCELERATES_AES_GCM =
        HARDWARE.hardwareAes() != Support.NO && HARDWARE.carrylessMultiply() != Support.NO;
  }

  private static final class JdkEngine implements EngineKey.Engine {
    private final javax.crypto.Cipher engine;
    private final SecretKey key;
    private final Function<byte[], AlgorithmParameterSpec> parameters;

    JdkEngine(
        String transformation, SecretKey key, Function<byte[], AlgorithmParameterSpec> parameters) {
      try {
        // Named, so that a provider which the host installs cannot change what runs.
        this.engine = javax.crypto.Cipher.getInstance(transformation, "SunJCE");
      } catch (GeneralSecurityException e) {
        throw new UnavailableException("This Java runtime has no " + transformation + ".", e);
      }
      this.key = key;
      this.parameters = parameters;
    }

    @Override
    public void encrypt(
        byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
      try {
        start(ENCRYPT_MODE, nonce, aad);
        engine.doFinal(in, inOffset, length, out, outOffset);
      } catch (GeneralSecurityException e) {
        throw new IllegalStateException("The JDK could not encrypt", e);
      }
    }

    @Override
    public boolean decrypt(
        byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
      try {
        start(DECRYPT_MODE, nonce, aad);
        engine.doFinal(in, inOffset, length + TAG_BYTES, out, outOffset);
        return true;
      } catch (AEADBadTagException e) {
        return false;
      } catch (GeneralSecurityException e) {
        throw new IllegalStateException("The JDK could not decrypt", e);
      }
    }

    private void start(int mode, byte[] nonce, byte[] aad) throws GeneralSecurityException {
      engine.init(mode, key, parameters.apply(nonce));
      engine.updateAAD(aad);
    }
  }
}
