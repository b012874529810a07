package org.ubipri.prisec.bench.internal.timing;

import java.time.Duration;

/** A run's place in its plan. It tells a listener, and is where an interrupt takes effect. */
public final class Timeline {
  private static final long NANOS_BETWEEN_REPORTS = 200_000_000;

  /** Hears of progress at each new stage, and a few times a second. */
  @FunctionalInterface
  public interface Listener {
    void report(String stage, Duration elapsed, Duration left);
  }

  private final Clock clock;
  private final Listener listener;
  private final long started;
  private long nanosAfterStage;
  private String stage = "";
  private long stageStarted;
  private long stageNanos;
  private long nextReport;

  /** The plan is the sum of the stages that will follow. */
  public Timeline(Clock clock, Duration plan, Listener listener) {
    this.clock = clock;
    this.listener = listener;
    this.started = clock.nanos();
    this.nanosAfterStage = plan.toNanos();
  }

  public Clock clock() {
    return clock;
  }

  public void begin(String name, Duration planned) throws InterruptedException {
    stage = name;
    stageStarted = clock.nanos();
    stageNanos = planned.toNanos();
    nanosAfterStage = Math.max(0, nanosAfterStage - stageNanos);
    nextReport = stageStarted;
    tick();
  }

  /** Whether the stage has used up its planned time. */
  boolean isDue() {
    return clock.nanos() - stageStarted >= stageNanos;
  }

  /** For a stage with a fixed amount of work: its length follows from the share that is done. */
  public void tick(double shareDone) throws InterruptedException {
    stageNanos = (long) ((clock.nanos() - stageStarted) / shareDone);
    tick();
  }

  /** Call this often, and never while a stopwatch runs. */
  public void tick() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException("The benchmark was interrupted");
    }
    long now = clock.nanos();
    if (now - nextReport >= 0) {
      nextReport = now + NANOS_BETWEEN_REPORTS;
      long left = Math.max(0, stageStarted + stageNanos - now) + nanosAfterStage;
      listener.report(stage, Duration.ofNanos(now - started), Duration.ofNanos(left));
    }
  }
}
