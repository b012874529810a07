package org.ubipri.prisec.gateway.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.SealedHeader;
import org.ubipri.prisec.Sealer;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.error.CannotOpenException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.internal.text.Text;

/** Seals devices' secrets under a keyring that lies outside the database. Short-lived. */
public final class Vault {
  private static final HexFormat HEX = HexFormat.of();
  private static final byte[] NONE = {};

  private final Path file;
  private final String sealingKey;
  private final Prisec prisec;
  private final Sealer sealer;

  Vault(Path file, Keyring keys) {
    this.file = file;
    this.sealingKey = keys.sealingKeyId();
    // Loading the native library would take longer than most commands do.
    this.prisec = Prisec.builder().keys(keys).nativeMode(NativeMode.OFF).build();
    this.sealer = prisec.sealerIgnoringPolicy(Cipher.AES_256_GCM);
  }

  public Credential seal(
      String device, Credentials credentials, Credential.State state, Instant since) {
    String senderId = HEX.formatHex(credentials.senderId());
    byte[] sealed =
        sealer.seal(credentials.masterSecret(), binding(device, credentials.cipher(), senderId));
    return new Credential(
        credentials.cipher(), senderId, Base64.getEncoder().encodeToString(sealed), state, since);
  }

  String sealingKey() {
    return sealingKey;
  }

  /** The id of the key that a secret is sealed under; empty if it is damaged. */
  static String keyOf(Credential secret) {
    try {
      return SealedHeader.of(Base64.getDecoder().decode(secret.sealed())).keyId();
    } catch (CannotOpenException | IllegalArgumentException e) {
      return "";
    }
  }

  /** False if the keys were rotated between the two. */
  public boolean sealsAs(Vault other) {
    return sealingKey.equals(other.sealingKey);
  }

  public Credentials open(Device device) {
    Credential secret = device.credential();
    try {
      byte[] master =
          prisec.open(
              Base64.getDecoder().decode(secret.sealed()),
              binding(device.id(), secret.cipher(), secret.senderId()));
      return Credentials.of(secret.cipher(), master, NONE, HEX.parseHex(secret.senderId()), NONE);
    } catch (CannotOpenException | IllegalArgumentException e) {
      throw new UnavailableException(
          "The secret of %s does not open with %s: %s"
              .formatted(Text.quote(device.id()), file, e.getMessage()),
          e);
    }
  }

  /** Seals a secret that is no device's, for the place that is named. */
  public String sealText(String place, String text) {
    return Base64.getEncoder().encodeToString(sealer.seal(text.getBytes(UTF_8), binding(place)));
  }

  /** Empty if it is damaged, or its key was retired. */
  public Optional<String> openText(String place, String sealed) {
    try {
      return Optional.of(
          new String(prisec.open(Base64.getDecoder().decode(sealed), binding(place)), UTF_8));
    } catch (CannotOpenException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static byte[] binding(String place) {
    return ("prisec-gateway-text-1/" + place).getBytes(UTF_8);
  }

  boolean opens(Device device) {
    try {
      open(device);
      return true;
    } catch (UnavailableException e) {
      return false;
    }
  }

  /** Keeps someone who can write the database from moving a secret to another device. */
  private static byte[] binding(String device, Cipher cipher, String senderId) {
    return ("prisec-gateway-1/" + cipher.coseId() + "/" + senderId + "/" + device).getBytes(UTF_8);
  }
}
