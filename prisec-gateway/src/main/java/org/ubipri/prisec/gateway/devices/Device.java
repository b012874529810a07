package org.ubipri.prisec.gateway.devices;

import java.util.UUID;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.gateway.context.standing.Whereabouts;
import org.ubipri.prisec.gateway.keys.Vault;

/**
 * An enrolled device.
 *
 * @param serial tells it from an earlier or later device with its id, whatever keys it is given
 */
public record Device(
    String id,
    String serial,
    Description description,
    Whereabouts whereabouts,
    Credential credential) {
  /** A new device. A sender id that the gateway has drawn is as good as a serial, and is stored. */
  public Device(
      String id, Description description, Whereabouts whereabouts, Credential credential) {
    this(
        id,
        credential.isOwn() ? UUID.randomUUID().toString() : credential.handle(),
        description,
        whereabouts,
        credential);
  }

  /** For an OSCORE device. Throws {@code UnavailableException} if its secret does not open. */
  public Credentials baseContext(Vault vault) {
    return ((OscoreCredential) credential).open(vault, id);
  }

  public Device with(Description value) {
    return new Device(id, serial, value, whereabouts, credential);
  }

  public Waivers waivers() {
    return description.waivers();
  }

  public Device with(Waivers value) {
    return with(description.with(value));
  }

  public Device with(Whereabouts value) {
    return new Device(id, serial, description, value, credential);
  }

  public Device with(Credential value) {
    return new Device(id, serial, description, whereabouts, value);
  }

  /** With the same secret, under the keyring's present key. */
  public Device resealed(Vault from, Vault to) {
    return with(credential.sealing(credential.unseal(from, id), to, id));
  }
}
