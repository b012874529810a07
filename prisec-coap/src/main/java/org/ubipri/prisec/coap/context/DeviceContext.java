package org.ubipri.prisec.coap.context;

/** Where a client keeps its one base context. {@link CredentialsFile} is the usual choice. */
public interface DeviceContext {

  Credentials credentials();

  /**
   * Sets aside {@code count} of the device's sequence numbers, and returns the first. <b>No number
   * may ever be returned twice</b>, so the reservation must be on stable storage before this
   * returns. If this throws, nothing is sent. Reserve from the {@link SequenceClock} upwards if the
   * storage can be put back from a backup.
   */
  long reserve(int count);
}
