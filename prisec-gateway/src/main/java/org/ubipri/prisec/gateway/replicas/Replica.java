package org.ubipri.prisec.gateway.replicas;

import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A gateway, as it last described itself.
 *
 * @param keys the ids in its keyring
 * @param requests the verified ones since its start, by cipher
 * @param refusals since its start, by cause
 */
public record Replica(
    String name,
    Status status,
    Instant startedAt,
    Instant seenAt,
    List<String> listeners,
    String policy,
    List<String> keys,
    List<String> problems,
    Map<String, Long> requests,
    Map<String, Long> refusals) {

  public enum Status {
    SERVING,
    /** It runs, but is not ready. */
    FAILING,
    /** It has died, is frozen, or cannot reach the database. */
    SILENT,
    STOPPED;

    public boolean isRunning() {
      return this == SERVING || this == FAILING;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public Replica seen(Instant time, Status now) {
    return new Replica(
        name, now, startedAt, time, listeners, policy, keys, problems, requests, refusals);
  }
}
