package org.ubipri.prisec.gateway.devices;

import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.gateway.context.standing.Whereabouts;
import org.ubipri.prisec.gateway.keys.Vault;

/** An enrolled device. */
public record Device(
    String id, Description description, Whereabouts whereabouts, Credential credential) {
  /** Throws {@code UnavailableException} if its secret does not open. */
  public Credentials baseContext(Vault vault) {
    return ((OscoreCredential) credential).open(vault, id);
  }

  public Device with(Description value) {
    return new Device(id, value, whereabouts, credential);
  }

  public Waivers waivers() {
    return description.waivers();
  }

  public Device with(Waivers value) {
    return with(description.with(value));
  }

  public Device with(Whereabouts value) {
    return new Device(id, description, value, credential);
  }

  public Device with(Credential value) {
    return new Device(id, description, whereabouts, value);
  }
}
