package org.ubipri.prisec.gateway.admin;

import java.util.HexFormat;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.gateway.fleet.Device;

/** A new secret that is not yet in force, for a device as it was when the secret was made. */
record Handout(Device device, Credentials credentials) {
  /** The sender id stays, so that a holder of the old secret is still named in refusals. */
  static Handout to(Device device, Cipher cipher) {
    Credentials fresh = Credentials.generate(cipher);
    return new Handout(
        device,
        Credentials.of(
            cipher,
            fresh.masterSecret(),
            fresh.masterSalt(),
            HexFormat.of().parseHex(device.secret().senderId()),
            fresh.recipientId()));
  }
}
