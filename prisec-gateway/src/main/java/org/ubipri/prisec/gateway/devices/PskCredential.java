package org.ubipri.prisec.gateway.devices;

import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.HexFormat;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.gateway.devices.own.OwnKeys;
import org.ubipri.prisec.gateway.keys.Vault;

/** A pre-shared key for DTLS. Its {@code identity} is text, which goes on the wire as UTF-8. */
public record PskCredential(String identity, int bits, String sealed, State state, Instant since)
    implements Credential {
  private static final String PREFIX = "psk:";

  static Credential seal(Vault vault, String device, OwnKeys.Psk keys, State state, Instant since) {
    return new PskCredential(keys.identity(), keys.bits(), "", state, since)
        .sealing(keys.key().getEncoded(), vault, device);
  }

  /** Throws {@code UnavailableException} if it does not open. */
  public SecretKey open(Vault vault, String device) {
    return new SecretKeySpec(unseal(vault, device), "PSK");
  }

  public static String handleOf(byte[] identity) {
    return PREFIX + HexFormat.of().formatHex(identity);
  }

  public static boolean isHandle(String handle) {
    return handle.startsWith(PREFIX);
  }

  static String identityIn(String handle) {
    return new String(
        HexFormat.of().parseHex(handle, PREFIX.length(), handle.length()), StandardCharsets.UTF_8);
  }

  @Override
  public String handle() {
    return handleOf(identity.getBytes(StandardCharsets.UTF_8));
  }

  @Override
  public @Nullable Cipher cipher() {
    return null;
  }

  @Override
  public boolean isOwn() {
    return true;
  }

  @Override
  public String place(String device) {
    return "prisec-gateway-psk-1/" + bits + "/" + handle() + "/" + device;
  }

  @Override
  public Credential withSealed(String value) {
    return new PskCredential(identity, bits, value, state, since);
  }

  @Override
  public Credential revoked(Vault vault, String device, Instant time) {
    byte[] key = new byte[OscoreCredential.GENERATED_BITS / Byte.SIZE];
    new SecureRandom().nextBytes(key);
    return seal(
        vault,
        device,
        new OwnKeys.Psk(identity, new SecretKeySpec(key, "PSK")),
        State.NOT_EXPORTED,
        time);
  }

  @Override
  public String toString() {
    return "PskCredential[" + bits + " bits, " + state + "]";
  }
}
