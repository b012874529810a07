package org.ubipri.prisec.gateway.context;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.common.NotFoundException;
import org.ubipri.prisec.gateway.context.standing.Report;
import org.ubipri.prisec.gateway.context.standing.Whereabouts;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/**
 * Records devices' own location reports. Of one that the database does not take, it keeps only what
 * can lower no floor, however late it is written: that the level is in doubt, and any block.
 */
public final class OwnReports {
  private final Contexts contexts;
  private final Runnable putInForce;

  /** Whether a report blocked the device, for each that has an unwritten one. */
  private final Map<String, Boolean> unwritten = new ConcurrentHashMap<>();

  public OwnReports(Contexts contexts, Runnable putInForce) {
    this.contexts = contexts;
    this.putInForce = putInForce;
  }

  /** Writes a report, given the one before it, and puts it in force. */
  public synchronized void learn(String device, Function<@Nullable Report, Report> next) {
    try {
      writeLate(device);
      contexts.learn(device, next);
    } catch (UnavailableException e) {
      unwritten.merge(device, next.apply(null).blocks(), Boolean::logicalOr);
      throw e;
    }
    putInForce.run();
  }

  /** Writes what is still unwritten, and fails for as long as the database does. */
  public void retry() {
    List.copyOf(unwritten.keySet()).forEach(this::writeLate);
  }

  private synchronized void writeLate(String device) {
    Boolean blocks = unwritten.get(device);
    if (blocks == null) {
      return;
    }
    try {
      contexts.learn(device, earlier -> reportAfter(earlier, blocks));
    } catch (NotFoundException e) {
      // The device was removed meanwhile.
    }
    putInForce.run();
    unwritten.remove(device);
  }

  /** What the database says of a device, and what it has yet to take. */
  public Whereabouts whereaboutsOf(LoadedDevice loaded) {
    Whereabouts said = loaded.device().whereabouts();
    Boolean blocks = unwritten.get(loaded.id());
    return blocks == null ? said : said.withLearnt(reportAfter(said.learnt(), blocks));
  }

  private static Report reportAfter(@Nullable Report earlier, boolean blocks) {
    return blocks
        ? new Report(AccessLevel.BLOCKED, Environment.UNKNOWN, null, true)
        : Report.inDoubt(earlier, "The database did not take its last location report.", true);
  }
}
