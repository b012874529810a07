package org.ubipri.prisec.gateway.forwarding.downloads;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.forwarding.downloads.DownloadTarget.Address;
import org.ubipri.prisec.gateway.requests.Sender;

/** The responses that any device may be given, and the fetches that may bring one. */
final class SharedResponses {
  private static final int MAX_VARIANTS = 32;
  private static final int VARIANT_BYTES = 768;
  private static final int MAX_UNSHARED = 4096;

  private record Variant(
      DownloadTarget target, Sender sender, CacheRules rules, ResponseHead head, long freshUntil) {
    boolean suits(DownloadTarget asked, Sender asker) {
      return target.equals(asked) && rules.treatsAlike(sender, asker);
    }
  }

  /** The first of the fetches of one resource that are under way. Only it may store its result. */
  record Lead(DownloadTarget target, BodyReceiver receiver, CompletableFuture<Void> ended) {}

  private final Cache<Address, List<Variant>> stored =
      Caffeine.newBuilder()
          .maximumWeight(Runtime.getRuntime().maxMemory() / 256)
          .weigher((Address key, List<Variant> all) -> all.size() * (VARIANT_BYTES + key.bytes()))
          .executor(Runnable::run)
          .build();

  /** The hashes of resources that were waited for in vain, as those of most services would be. */
  private final Cache<Integer, Boolean> unshared =
      Caffeine.newBuilder().maximumSize(MAX_UNSHARED).executor(Runnable::run).build();

  private final ConcurrentMap<Address, Lead> leads = new ConcurrentHashMap<>();
  private final LongSupplier clock;

  SharedResponses(LongSupplier clock) {
    this.clock = clock;
  }

  boolean hasAny(Address address) {
    return stored.getIfPresent(address) != null;
  }

  @Nullable ResponseHead find(DownloadTarget target, Sender sender) {
    for (Variant variant : variantsOf(stored.getIfPresent(target.address()))) {
      if (variant.suits(target, sender)) {
        return variant.head;
      }
    }
    return null;
  }

  /** Those that are fresh, the newest first. */
  private List<Variant> variantsOf(@Nullable List<Variant> all) {
    long now = clock.getAsLong();
    return all == null ? List.of() : all.stream().filter(it -> it.freshUntil - now > 0).toList();
  }

  /** Makes this the lead, or returns the one that there is. */
  @Nullable Lead claim(Lead lead) {
    return leads.putIfAbsent(lead.target.address(), lead);
  }

  void release(Lead lead) {
    leads.remove(lead.target.address(), lead);
    lead.ended.complete(null);
  }

  boolean isWorthWaitingFor(Lead lead) {
    return lead.receiver
        .shareable()
        .getNow(unshared.getIfPresent(lead.target.address().hashCode()) == null);
  }

  void waitedInVain(Address address) {
    unshared.put(address.hashCode(), true);
  }

  /** Does nothing if the resource may have changed since the fetch began. */
  void store(Lead lead, Sender sender, CacheRules rules, ResponseHead head, KeptBody body) {
    long freshUntil = head.askedAt() + rules.freshFor().toNanos();
    Variant added = new Variant(lead.target, sender, rules, head, freshUntil);
    leads.computeIfPresent(
        lead.target.address(),
        (address, current) -> {
          if (current.equals(lead)) {
            body.shareUntil(freshUntil);
            stored.asMap().compute(address, (same, all) -> with(added, all));
            unshared.invalidate(address.hashCode());
          }
          return current;
        });
  }

  private List<Variant> with(Variant added, @Nullable List<Variant> all) {
    return Stream.concat(
            Stream.of(added),
            variantsOf(all).stream().filter(it -> !it.suits(added.target, added.sender)))
        .limit(MAX_VARIANTS)
        .toList();
  }

  /** RFC 9111, section 4.4. The lead goes first, so that it cannot store afterwards. */
  void invalidate(Address address) {
    leads.remove(address);
    if (hasAny(address)) {
      stored.invalidate(address);
    }
  }
}
