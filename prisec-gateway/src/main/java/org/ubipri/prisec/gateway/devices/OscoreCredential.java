package org.ubipri.prisec.gateway.devices;

import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.internal.text.Text;

/** A base context. Its {@code identity} is its sender id, in hexadecimal. */
public record OscoreCredential(
    Cipher cipher, String identity, String sealed, State state, Instant since)
    implements Credential {
  private static final byte[] NONE = {};

  public static OscoreCredential seal(
      Vault vault, String device, Credentials context, State state, Instant since) {
    String senderId = HexFormat.of().formatHex(context.senderId());
    byte[] sealed = vault.seal(context.masterSecret(), placeOf(device, context.cipher(), senderId));
    return new OscoreCredential(
        context.cipher(), senderId, Base64.getEncoder().encodeToString(sealed), state, since);
  }

  Credentials open(Vault vault, String device) {
    byte[] master =
        vault.open(
            () -> Base64.getDecoder().decode(sealed),
            placeOf(device, cipher, identity),
            () -> "The secret of " + Text.quote(device));
    return Credentials.of(cipher, master, NONE, HexFormat.of().parseHex(identity), NONE);
  }

  private static String placeOf(String device, Cipher cipher, String senderId) {
    return "prisec-gateway-1/" + cipher.coseId() + "/" + senderId + "/" + device;
  }

  @Override
  public Credential withoutSecret() {
    return new OscoreCredential(cipher, identity, "", state, since);
  }

  @Override
  public String toString() {
    return "OscoreCredential[" + cipher + ", " + state + "]";
  }
}
