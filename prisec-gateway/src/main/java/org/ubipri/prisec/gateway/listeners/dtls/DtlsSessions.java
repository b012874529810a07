package org.ubipri.prisec.gateway.listeners.dtls;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.eclipse.californium.elements.util.ClockUtil;

/**
 * The open sessions, bounded for each device and in all. Only a device that has proved its key adds
 * one.
 */
final class DtlsSessions {
  /**
   * A device that restarts or changes its address leaves one behind, and may have a few programs.
   */
  static final int MAX_PER_DEVICE = 4;

  private static final long ACTIVE_NANOS = Duration.ofMinutes(5).toNanos();

  /** A session, with the time of its last record when it was last looked at. */
  private record Place(DtlsSession session, long heardAt, long serial) {}

  private final NavigableSet<Place> quietestFirst =
      new TreeSet<>(Comparator.comparingLong(Place::heardAt).thenComparingLong(Place::serial));
  private final Map<DtlsSession, Place> places = new HashMap<>();

  private final Map<String, List<DtlsSession>> byDevice = new HashMap<>();
  private final int capacity;
  private long placed;

  DtlsSessions(int capacity) {
    this.capacity = capacity;
  }

  /** Returns the one that has had to make way, if any. */
  synchronized Optional<DtlsSession> add(DtlsSession session) {
    List<DtlsSession> own = byDevice.getOrDefault(session.device(), List.of());
    DtlsSession displaced =
        own.size() >= MAX_PER_DEVICE
            ? Collections.min(own, Comparator.comparingLong(DtlsSession::heardAt))
            : places.size() >= capacity ? quietest() : null;
    if (displaced != null) {
      remove(displaced);
    }
    place(session);
    byDevice.computeIfAbsent(session.device(), it -> new ArrayList<>(1)).add(session);
    return Optional.ofNullable(displaced);
  }

  private void place(DtlsSession session) {
    Place place = new Place(session, session.heardAt(), placed++);
    places.put(session, place);
    quietestFirst.add(place);
  }

  /** The order is brought up to date only here, so that a record need take no lock. */
  private DtlsSession quietest() {
    for (int left = places.size(); ; left--) {
      Place first = quietestFirst.first();
      if (left == 0 || first.session().heardAt() == first.heardAt()) {
        return first.session();
      }
      quietestFirst.remove(first);
      place(first.session());
    }
  }

  synchronized void remove(DtlsSession session) {
    Optional.ofNullable(places.remove(session)).ifPresent(quietestFirst::remove);
    byDevice.computeIfPresent(
        session.device(), (device, own) -> own.remove(session) && own.isEmpty() ? null : own);
  }

  /** Whether a device has just been heard, under the key that it has now. */
  synchronized boolean isActive(String device) {
    long now = ClockUtil.nanoRealtime();
    return byDevice.getOrDefault(device, List.of()).stream()
        .anyMatch(it -> now - it.heardAt() < ACTIVE_NANOS && it.isCurrent());
  }

  synchronized List<DtlsSession> all() {
    return List.copyOf(places.keySet());
  }

  synchronized int size() {
    return places.size();
  }
}
