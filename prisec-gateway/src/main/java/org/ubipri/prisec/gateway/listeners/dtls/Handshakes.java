package org.ubipri.prisec.gateway.listeners.dtls;

import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.eclipse.californium.scandium.dtls.Connection;
import org.eclipse.californium.scandium.dtls.ConnectionId;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.common.Addresses;

/**
 * The handshakes that have passed the cookie exchange and not ended. They make way for each other,
 * and never displace a session.
 */
final class Handshakes {
  /** A genuine one has three, and may repeat or split them. */
  private static final int MAX_RECORDS = 64;

  /** One network may hold more only while there is room. */
  private static final int FAIR_SHARES = 16;

  /** What is known of one. Its monitor guards all that changes. */
  static final class Attempt {
    final Connection connection;
    final InetSocketAddress address;
    private int records;
    private @Nullable String identity;
    private @Nullable KeyHolder holder;
    private boolean ended;
    private boolean reported;

    private Attempt(Connection connection) {
      this.connection = connection;
      this.address = connection.getPeerAddress();
    }

    /** Takes over the holder, which is null if no device has the identity. */
    synchronized void identify(String claimed, @Nullable KeyHolder found) {
      identity = claimed;
      if (ended && found != null) {
        found.release();
      } else {
        holder = found;
      }
    }

    synchronized @Nullable String identity() {
      return identity;
    }

    synchronized @Nullable String device() {
      return holder == null ? null : holder.device();
    }

    /** A client repeats its failure with each retransmission. */
    synchronized boolean isFirstFailure() {
      boolean first = !reported;
      reported = true;
      return first;
    }

    /** The caller must release the holder. */
    synchronized @Nullable KeyHolder end() {
      KeyHolder held = holder;
      holder = null;
      ended = true;
      return held;
    }

    private synchronized boolean takes(int more) {
      records = Math.min(records + more, MAX_RECORDS + 1);
      return records <= MAX_RECORDS;
    }
  }

  /** Oldest first, as is each network's set. */
  private final Map<ConnectionId, Attempt> all = new LinkedHashMap<>();

  private final Map<Object, Set<Attempt>> byNetwork = new HashMap<>();
  private final int capacity;

  Handshakes(int capacity) {
    this.capacity = capacity;
  }

  /** Returns the one that has had to make way, if any. */
  synchronized Optional<Attempt> add(Connection connection) {
    Attempt attempt = new Attempt(connection);
    Attempt displaced = null;
    if (all.size() >= capacity) {
      displaced =
          (isCrowding(attempt.address) ? beside(attempt.address) : all.values()).iterator().next();
      remove(displaced.connection);
    }
    all.put(connection.getConnectionId(), attempt);
    byNetwork
        .computeIfAbsent(Addresses.networkOf(attempt.address), it -> new LinkedHashSet<>())
        .add(attempt);
    return Optional.ofNullable(displaced);
  }

  synchronized @Nullable Attempt remove(Connection connection) {
    Attempt attempt = all.remove(connection.getConnectionId());
    if (attempt != null) {
      byNetwork.computeIfPresent(
          Addresses.networkOf(attempt.address),
          (network, its) -> its.remove(attempt) && its.isEmpty() ? null : its);
    }
    return attempt;
  }

  synchronized @Nullable Attempt get(ConnectionId id) {
    return all.get(id);
  }

  /** Counts records for a connection, and tells whether it may have them. */
  boolean takes(Connection connection, int records) {
    Attempt attempt = get(connection.getConnectionId());
    // It may have just become a session.
    return attempt == null ? connection.hasEstablishedDtlsContext() : attempt.takes(records);
  }

  /** Whether an address's network holds over its share. */
  synchronized boolean isCrowding(InetSocketAddress address) {
    return beside(address).size() > capacity / FAIR_SHARES;
  }

  private Collection<Attempt> beside(InetSocketAddress address) {
    return byNetwork.getOrDefault(Addresses.networkOf(address), Set.of());
  }

  synchronized int size() {
    return all.size();
  }
}
