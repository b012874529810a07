package org.ubipri.prisec.gateway.devices;

import java.util.HexFormat;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;

/** A new secret that is not yet in force, for a device as it was when the secret was made. */
public record Handout(Device device, Credentials credentials) {
  /** The sender id stays, so that a holder of the old secret is still named in refusals. */
  public static Handout to(Device device, Cipher cipher) {
    Credentials fresh = Credentials.generate(cipher);
    return new Handout(
        device,
        Credentials.of(
            cipher,
            fresh.masterSecret(),
            fresh.masterSalt(),
            HexFormat.of().parseHex(device.credential().identity()),
            fresh.recipientId()));
  }
}
