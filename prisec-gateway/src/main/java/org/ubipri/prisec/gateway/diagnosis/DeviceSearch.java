package org.ubipri.prisec.gateway.diagnosis;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.devices.DeviceTable;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/**
 * Searches the fleet a page at a time. The database knows neither the context that holds now, nor
 * how to ignore the case of letters beyond ASCII.
 *
 * @param words each must be part of the id, the owner or a group
 */
public record DeviceSearch(
    List<String> words, @Nullable AccessLevel level, @Nullable Environment environment) {
  private static final int MAX_TEXT_LENGTH = 200;

  /**
   * One page of the matches, in order of their ids.
   *
   * @param skipped how many of the {@code matches} come before it
   * @param previous what to pass as {@code after} for the page before, and {@code next} for the one
   *     after; null if there is none
   */
  public record Found<T>(
      List<T> items, int matches, int skipped, @Nullable String previous, @Nullable String next) {
    public <R> Found<R> with(List<R> shown) {
      return new Found<>(shown, matches, skipped, previous, next);
    }
  }

  /** Reads what was typed. An empty value matches every device. */
  public static DeviceSearch parse(String text, String level, String environment) {
    if (text.length() > MAX_TEXT_LENGTH) {
      throw new InvalidInputException(
          "The text to search for is longer than " + MAX_TEXT_LENGTH + " characters.");
    }
    return new DeviceSearch(
        Stream.of(fold(Labels.unify(text)).split("\\s+"))
            .filter(word -> !word.isEmpty())
            .distinct()
            .toList(),
        level.isBlank() ? null : AccessLevel.parse(level),
        environment.isBlank() ? null : Environment.parse(environment));
  }

  /** One pass, which keeps only the ids nearest to {@code after} on each side. */
  public Found<LoadedDevice> page(Store store, DeviceAccess deviceAccess, String after, int limit) {
    Nearest<String> following = new Nearest<>(limit, Comparator.naturalOrder());
    Nearest<String> preceding = new Nearest<>(limit + 1, Comparator.reverseOrder());
    for (List<DeviceTable.Names> page : store.devices().names()) {
      List<String> ids = page.stream().filter(this::hasWords).map(DeviceTable.Names::id).toList();
      if (level != null || environment != null) {
        ids =
            load(store, ids)
                .filter(it -> hasContext(it, deviceAccess))
                .map(LoadedDevice::id)
                .toList();
      }
      ids.forEach(id -> (id.compareTo(after) > 0 ? following : preceding).offer(id, id));
    }
    int skipped = preceding.offered();
    return new Found<>(
        load(store, following.values()).sorted(Comparator.comparing(LoadedDevice::id)).toList(),
        skipped + following.offered(),
        skipped,
        skipped == 0 ? null : skipped <= limit ? "" : preceding.lastId(),
        following.offered() > limit ? following.lastId() : null);
  }

  private static Stream<LoadedDevice> load(Store store, List<String> ids) {
    return LoadedDevice.of(store.roles(), store.devices().withIds(ids)).stream();
  }

  private boolean hasWords(DeviceTable.Names names) {
    for (String word : words) {
      // No group's name has a comma, so a word with one could only match across two.
      if (!has(searchable(names.id()), word)
          && !has(names.owner(), word)
          && (word.contains(",") || !has(names.groups(), word))) {
        return false;
      }
    }
    return true;
  }

  private boolean hasContext(LoadedDevice loaded, DeviceAccess deviceAccess) {
    AccessContext access = deviceAccess.standingOf(loaded).access();
    return (level == null || access.level() == level)
        && (environment == null || access.environment() == environment);
  }

  /** Ids are not stored in one spelling. Most are ASCII, and every one is looked at. */
  private static String searchable(String id) {
    return id.chars().allMatch(it -> it < 0x80) ? id : Labels.unify(id);
  }

  private static boolean has(@Nullable String name, String word) {
    return name != null && fold(name).contains(word);
  }

  /** Upper case, because a lower-case sigma depends on where in the word it stands. */
  private static String fold(String text) {
    return text.toUpperCase(Locale.ROOT);
  }
}
