package org.ubipri.prisec.gateway.audit;

import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import org.ubipri.prisec.gateway.config.GatewayConfig;

/** Holds the audit log to its settings, without letting a clock that leaps ahead empty it. */
public final class AuditPruner {
  private final AuditTable audit;
  private final InstantSource clock;
  private final Instant startedAt;
  private final long startNanos = System.nanoTime();

  public AuditPruner(AuditTable audit, InstantSource clock) {
    this.audit = audit;
    this.clock = clock;
    this.startedAt = clock.instant();
  }

  public void prune(GatewayConfig.Retention keep) {
    Instant byUptime = startedAt.plusNanos(System.nanoTime() - startNanos);
    Instant now = Collections.min(List.of(clock.instant(), byUptime));
    audit.prune(now.minus(keep.age()), keep.maxEvents());
  }
}
