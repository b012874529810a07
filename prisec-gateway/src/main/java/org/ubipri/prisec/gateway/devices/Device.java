package org.ubipri.prisec.gateway.devices;

import org.ubipri.prisec.gateway.context.standing.Whereabouts;

/** An enrolled device. */
public record Device(
    String id, Description description, Whereabouts whereabouts, Credential credential) {
  public Device with(Description value) {
    return new Device(id, value, whereabouts, credential);
  }

  public Device with(Whereabouts value) {
    return new Device(id, description, value, credential);
  }

  public Device with(Credential value) {
    return new Device(id, description, whereabouts, value);
  }
}
