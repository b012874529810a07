package org.ubipri.prisec.coap.internal.bounds;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.KeyMID;
import org.eclipse.californium.core.network.deduplication.Deduplicator;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;

/**
 * A deduplicator that is bounded for each address and in all; Californium's are at most the first.
 * Forgetting an exchange early is safe, since the replay window still refuses its request.
 */
public final class RecentExchanges implements Deduplicator {
  private static final int MAX_EXCHANGES = 32_768;

  /** With its entries in maps, a reply of this size takes no more than a small exchange. */
  private static final int MAX_REPLY_BYTES = 2048;

  /** All that is kept of an exchange whose only reply has left. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record SentReply(
      Object request, byte[] datagram, boolean holdsData, @Nullable Perishable mark) {
    public boolean hasLapsed() {
      return mark != null && mark.hasLapsed();
    }
  }

  /** Has one of the two. */
  private record Entry(@Nullable Exchange exchange, @Nullable SentReply reply, long arrivedAt) {}

  /** One address's exchanges by message id, oldest first. Its monitor guards both fields. */
  private static final class Sender {
    final Object address;
    final Map<Integer, Entry> entries = new LinkedHashMap<>(4);
    boolean dropped;

    Sender(Object address) {
      this.address = address;
    }
  }

  private final Map<Object, Sender> senders = new ConcurrentHashMap<>();

  /** Senders take turns to give up their oldest exchange. */
  private final Queue<Sender> turns = new ConcurrentLinkedQueue<>();

  private final AtomicInteger size = new AtomicInteger();
  private final LongSupplier bytes;
  private final int maxPerSender;
  private final long lifetime;
  private final long sweepPeriod;
  private @Nullable ScheduledExecutorService executor;
  private @Nullable ScheduledFuture<?> sweeper;

  public RecentExchanges(Configuration config, LongSupplier bytes) {
    this.bytes = bytes;
    this.maxPerSender = config.get(CoapConfig.PEERS_MARK_AND_SWEEP_MESSAGES);
    this.lifetime = config.get(CoapConfig.EXCHANGE_LIFETIME, NANOSECONDS);
    this.sweepPeriod = config.get(CoapConfig.MARK_AND_SWEEP_INTERVAL, NANOSECONDS);
  }

  @Override
  public @Nullable Exchange findPrevious(KeyMID key, Exchange exchange) {
    return putUnlessOtherThan(null, key, exchange);
  }

  @Override
  public boolean replacePrevious(KeyMID key, Exchange previous, Exchange exchange) {
    return putUnlessOtherThan(previous, key, exchange) == null;
  }

  /** Returns the exchange that is in the way, or null once the new one is stored. */
  private @Nullable Exchange putUnlessOtherThan(
      @Nullable Exchange replaceable, KeyMID key, Exchange exchange) {
    while (true) {
      Sender sender = senderAt(key.getPeer());
      synchronized (sender) {
        if (sender.dropped) {
          continue;
        }
        Entry known = sender.entries.get(key.getMID());
        if (known != null) {
          SentReply reply = known.reply();
          if (reply == null && !Objects.equals(known.exchange(), replaceable)) {
            return known.exchange();
          }
          if (reply != null
              && exchange.getCurrentRequest().getSourceContext() instanceof RequestSource source
              && source.request().equals(reply.request())) {
            // A copy that was verified while the first ran. As its own duplicate, it is ignored.
            return exchange;
          }
          sender.entries.remove(key.getMID());
          size.decrementAndGet();
        }
        sender.entries.put(key.getMID(), new Entry(exchange, null, ClockUtil.nanoRealtime()));
        size.incrementAndGet();
        if (sender.entries.size() > maxPerSender) {
          dropOldest(sender);
        }
      }
      makeRoom();
      return null;
    }
  }

  private Sender senderAt(Object address) {
    Sender sender = senders.get(address);
    if (sender != null) {
      return sender;
    }
    Sender created = new Sender(address);
    sender = senders.putIfAbsent(address, created);
    if (sender != null) {
      return sender;
    }
    turns.add(created);
    return created;
  }

  @Override
  public @Nullable Exchange find(KeyMID key) {
    Entry entry = entryOf(key);
    return entry == null ? null : entry.exchange();
  }

  public @Nullable SentReply replyTo(KeyMID key) {
    Entry entry = entryOf(key);
    return entry == null ? null : entry.reply();
  }

  private @Nullable Entry entryOf(KeyMID key) {
    Sender sender = senders.get(key.getPeer());
    if (sender == null) {
      return null;
    }
    synchronized (sender) {
      return sender.entries.get(key.getMID());
    }
  }

  static KeyMID keyOf(Exchange received) {
    return new KeyMID(received.getCurrentRequest().getMID(), received.getPeersIdentity());
  }

  /**
   * Lets a finished exchange go, with any body that it is a block of. Keeping each whole would cost
   * more time in the garbage collector than serving it did.
   */
  public void keepOnly(Exchange exchange, Response response) {
    byte[] reply = response.getBytes();
    KeyMID key = keyOf(exchange);
    Sender sender = senders.get(key.getPeer());
    if (sender != null && reply.length <= MAX_REPLY_BYTES) {
      SentReply sent =
          new SentReply(
              RequestSource.of(exchange).request(),
              reply,
              !response.isInternal(),
              Perishable.of(response));
      synchronized (sender) {
        Entry whole = sender.entries.get(key.getMID());
        if (whole != null && exchange.equals(whole.exchange())) {
          sender.entries.put(key.getMID(), new Entry(null, sent, whole.arrivedAt()));
        }
      }
    }
  }

  @Nullable Exchange remove(KeyMID key) {
    Sender sender = senders.get(key.getPeer());
    if (sender == null) {
      return null;
    }
    synchronized (sender) {
      Entry entry = sender.entries.remove(key.getMID());
      if (entry == null) {
        return null;
      }
      size.decrementAndGet();
      return entry.exchange();
    }
  }

  private void makeRoom() {
    long maxInAll = Math.min(MAX_EXCHANGES, bytes.getAsLong() / HeapShare.EXCHANGE_BYTES);
    Sender sender;
    while (size.get() > maxInAll && (sender = turns.poll()) != null) {
      synchronized (sender) {
        if (!sender.entries.isEmpty()) {
          dropOldest(sender);
        }
        keepOrDrop(sender);
      }
    }
  }

  private void sweep(long age) {
    long now = ClockUtil.nanoRealtime();
    Sender sender;
    for (int left = senders.size(); left > 0 && (sender = turns.poll()) != null; left--) {
      synchronized (sender) {
        while (!sender.entries.isEmpty()
            && now - sender.entries.values().iterator().next().arrivedAt() >= age) {
          dropOldest(sender);
        }
        keepOrDrop(sender);
      }
    }
  }

  private void dropOldest(Sender sender) {
    Iterator<Entry> oldest = sender.entries.values().iterator();
    oldest.next();
    oldest.remove();
    size.decrementAndGet();
  }

  private void keepOrDrop(Sender sender) {
    if (sender.entries.isEmpty()) {
      sender.dropped = true;
      senders.remove(sender.address);
    } else {
      turns.add(sender);
    }
  }

  @Override
  public synchronized void setExecutor(ScheduledExecutorService value) {
    executor = value;
  }

  @Override
  public synchronized void start() {
    if (sweeper == null) {
      sweeper =
          Objects.requireNonNull(executor)
              .scheduleAtFixedRate(() -> sweep(lifetime), sweepPeriod, sweepPeriod, NANOSECONDS);
    }
  }

  @Override
  public synchronized void stop() {
    if (sweeper != null) {
      sweeper.cancel(false);
      sweeper = null;
    }
    clear();
  }

  @Override
  public boolean isEmpty() {
    return size.get() == 0;
  }

  @Override
  public int size() {
    return size.get();
  }

  @Override
  public void clear() {
    sweep(Long.MIN_VALUE);
  }
}
