package org.ubipri.prisec.gateway.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.function.Supplier;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.Sealer;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.error.CannotOpenException;
import org.ubipri.prisec.error.UnavailableException;

/** Seals values under the keyring as it was at one moment. */
public final class Vault {
  private final Path file;
  private final Keyring keys;
  private final Prisec prisec;
  private final Sealer sealer;

  Vault(Path file, Keyring keys) {
    this.file = file;
    this.keys = keys;
    // Loading the native library would take longer than most commands do.
    this.prisec = Prisec.builder().keys(keys).nativeMode(NativeMode.OFF).build();
    this.sealer = prisec.sealerIgnoringPolicy(Cipher.AES_256_GCM);
  }

  /** {@code place} keeps someone who can write the database from moving it to another row. */
  public byte[] seal(byte[] value, String place) {
    return sealer.seal(value, place.getBytes(UTF_8));
  }

  /**
   * Opens a value for the place that it was sealed for.
   *
   * @param what names it in the error, at the start of a sentence
   * @throws UnavailableException if it is damaged, or its key is not here
   */
  public byte[] open(Supplier<byte[]> sealed, String place, Supplier<String> what) {
    try {
      return prisec.open(sealed.get(), place.getBytes(UTF_8));
    } catch (CannotOpenException | IllegalArgumentException e) {
      throw new UnavailableException(
          "%s does not open with %s: %s".formatted(what.get(), file, e.getMessage()), e);
    }
  }

  public String sealingKey() {
    return keys.sealingKeyId();
  }

  boolean has(Keyring other) {
    return keys.equals(other);
  }
}
