package org.ubipri.prisec.gateway.common;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.eclipse.californium.elements.util.DaemonThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.error.PrisecException;

/**
 * Runs the gateway's periodic work. A task that fails is tried again, and logged once, or once a
 * minute if it fails on and off.
 */
public final class PeriodicTasks implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PeriodicTasks.class);

  private final Map<String, String> failing = new ConcurrentHashMap<>();
  private final Set<String> logged = ConcurrentHashMap.newKeySet();
  private final Map<String, LogGate> gates = new ConcurrentHashMap<>();
  private final List<ScheduledExecutorService> threads = new CopyOnWriteArrayList<>();

  /** Each has its own thread, so that one which waits for the database delays no other. */
  public void every(Duration period, String name, Runnable task) {
    ScheduledExecutorService thread =
        Executors.newSingleThreadScheduledExecutor(new DaemonThreadFactory("gateway-task-"));
    threads.add(thread);
    var unused =
        thread.scheduleWithFixedDelay(
            () -> run(name, task), period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
  }

  public void nowAndEvery(Duration period, String name, Runnable task) {
    run(name, task);
    every(period, name, task);
  }

  void run(String name, Runnable task) {
    try {
      task.run();
      failing.remove(name);
      if (logged.remove(name)) {
        LOG.info("{} works again.", name);
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      // Whatever escapes ends the schedule in silence, and another thread may have filled the heap.
      String problem = name + " fails: " + (e instanceof PrisecException ? e.getMessage() : e);
      failing.put(name, problem);
      if (!logged.contains(name) && gates.computeIfAbsent(name, it -> new LogGate()).admits()) {
        logged.add(name);
        LOG.error("{}", problem, e instanceof PrisecException ? null : e);
      }
    }
  }

  /** Each ends as a sentence does, so that several can be joined. */
  public List<String> problems() {
    return failing.values().stream().map(it -> it.endsWith(".") ? it : it + ".").toList();
  }

  @Override
  public void close() {
    threads.forEach(ExecutorService::shutdown);
    try {
      for (ExecutorService thread : threads) {
        thread.awaitTermination(5, TimeUnit.SECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
