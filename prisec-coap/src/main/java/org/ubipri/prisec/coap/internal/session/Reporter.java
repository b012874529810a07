package org.ubipri.prisec.coap.internal.session;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.coap.exchange.ProtectionListener;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.Refusal;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Offer;

/**
 * Tells the application's listener of every event, and the log of few enough that a flood of forged
 * datagrams cannot fill it: each device and reason once a minute.
 */
public final class Reporter {
  private static final Logger LOG = LoggerFactory.getLogger("org.ubipri.prisec.coap");
  private static final long LOG_PERIOD = Duration.ofMinutes(1).toNanos();
  private static final int MAX_LINES_PER_PERIOD = 200;

  private record Topic(Reason reason, @Nullable String device) {}

  private final ProtectionListener listener;
  private final @Nullable Environment tie;
  private final Set<Topic> logged;
  private final AtomicLong periodStart;

  public Reporter(ProtectionListener listener, long now) {
    this(listener, null, ConcurrentHashMap.newKeySet(), new AtomicLong(now));
  }

  private Reporter(
      ProtectionListener listener,
      @Nullable Environment tie,
      Set<Topic> logged,
      AtomicLong periodStart) {
    this.listener = listener;
    this.tie = tie;
    this.logged = logged;
    this.periodStart = periodStart;
  }

  /** For one endpoint's refusals. All endpoints share the log's allowance. */
  public Reporter at(@Nullable Environment environment) {
    return new Reporter(listener, environment, logged, periodStart);
  }

  public void refused(
      Reason reason, @Nullable String device, InetSocketAddress address, String detail) {
    Refusal refusal = new Refusal(reason, device, address, detail, tie);
    // Late answers to an earlier try are part of every renewal, and no cause for alarm.
    if (reason != Reason.UNMATCHED_RESPONSE
        && logged.size() < MAX_LINES_PER_PERIOD
        && logged.add(new Topic(reason, device))) {
      LOG.warn("Refused: {}", refusal);
    }
    tell(it -> it.refused(refusal));
  }

  void offered(String device, Offer offer, @Nullable Environment place) {
    tell(it -> it.offered(device, offer, place));
  }

  void granted(String device, Decision decision) {
    if (LOG.isDebugEnabled()) {
      LOG.debug("Granted {} to device {}", decision.cipher(), Text.quote(device));
    }
    tell(it -> it.granted(device, decision));
  }

  void rotationDue(String device) {
    LOG.warn("The base context of {} has reached a usage limit. Rotate it.", Text.quote(device));
    tell(it -> it.rotationDue(device));
  }

  public void tick(long now) {
    long start = periodStart.get();
    if (now - start >= LOG_PERIOD && periodStart.compareAndSet(start, now)) {
      logged.clear();
    }
  }

  /** A faulty listener must not change what happens to the message. */
  public void tell(Consumer<ProtectionListener> event) {
    try {
      event.accept(listener);
    } catch (RuntimeException e) {
      LOG.debug("The protection listener failed", e);
    }
  }
}
