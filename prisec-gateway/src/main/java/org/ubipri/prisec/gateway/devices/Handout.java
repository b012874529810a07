package org.ubipri.prisec.gateway.devices;

import java.util.HexFormat;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;

/** A new secret that is not yet in force, for a device as it was when the secret was made. */
public record Handout(Device device, Credentials credentials) {
  /** Not empty, which Leshan would refuse. */
  private static final byte[] SERVER_ID = {1};

  /** A client that can take no server id keeps the empty one. */
  public Handout withServerId(boolean isTaken) {
    return isTaken
        ? new Handout(
            device,
            Credentials.of(
                credentials.cipher(),
                credentials.masterSecret(),
                credentials.masterSalt(),
                credentials.senderId(),
                SERVER_ID))
        : this;
  }

  /** For the cipher that the device has, or the default if it has none. */
  public static Handout to(Device device) {
    Cipher cipher = device.credential().cipher();
    return to(device, cipher != null ? cipher : device.description().defaultBaseCipher());
  }

  /**
   * A sender id that the gateway drew stays, so that a holder of the old secret is still named in
   * refusals. One that the device brought may be shared, or not fit the cipher.
   */
  public static Handout to(Device device, Cipher cipher) {
    Credentials fresh = Credentials.generate(cipher);
    return new Handout(
        device,
        Credentials.of(
            cipher,
            fresh.masterSecret(),
            fresh.masterSalt(),
            device.credential().isOwn()
                ? fresh.senderId()
                : HexFormat.of().parseHex(device.credential().identity()),
            fresh.recipientId()));
  }
}
