package org.ubipri.prisec.gateway.listeners.dtls;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.eclipse.californium.elements.util.DaemonThreadFactory;
import org.eclipse.californium.scandium.dtls.Connection;

/**
 * Scandium's executor. With its own, each record would wait behind every handshake that came
 * before. Here handshakes have a thread to themselves, and a session's record stays on the thread
 * that read it, until its response has left.
 */
final class DtlsThreads extends AbstractExecutorService {
  /** Decides where the tasks that one thread hands in will run. */
  private static final class Errand {
    final Queue<Runnable> here = new ArrayDeque<>();
    boolean isReading;
    boolean isHandshake;
  }

  // One for each listener, whose tasks must not reach another's threads.
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<Errand> errands = ThreadLocal.withInitial(Errand::new);

  private final ThreadPoolExecutor handshakes = threadNamed("gateway-dtls-handshakes-");

  /** For what other threads send, such as an upstream's response. */
  private final ThreadPoolExecutor sender = threadNamed("gateway-dtls-sender-");

  private static ThreadPoolExecutor threadNamed(String name) {
    return new ThreadPoolExecutor(
        1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), new DaemonThreadFactory(name));
  }

  /** Runs the step that hands Scandium a datagram, and then all that it leads to but handshakes. */
  void read(boolean isHandshake, Runnable step) {
    Errand errand = errands.get();
    errand.isReading = true;
    errand.isHandshake = isHandshake;
    try {
      for (Runnable task = step; task != null; task = errand.here.poll()) {
        task.run();
      }
    } finally {
      errand.isReading = false;
      errand.isHandshake = false;
    }
  }

  /** Call it around each of a connection's tasks, since one's end hands in the next. */
  void follow(Connection connection) {
    errands.get().isHandshake = !connection.hasEstablishedDtlsContext();
  }

  boolean isAtHandshake() {
    return errands.get().isHandshake;
  }

  int waitingHandshakes() {
    return handshakes.getQueue().size();
  }

  @Override
  public void execute(Runnable task) {
    Errand errand = errands.get();
    if (errand.isHandshake) {
      handshakes.execute(task);
    } else if (errand.isReading) {
      errand.here.add(task);
    } else {
      sender.execute(task);
    }
  }

  @Override
  public void shutdown() {
    handshakes.shutdown();
    sender.shutdown();
  }

  @Override
  public List<Runnable> shutdownNow() {
    return Stream.of(handshakes, sender).flatMap(it -> it.shutdownNow().stream()).toList();
  }

  @Override
  public boolean isShutdown() {
    return sender.isShutdown();
  }

  @Override
  public boolean isTerminated() {
    return handshakes.isTerminated() && sender.isTerminated();
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    return handshakes.awaitTermination(timeout, unit) && sender.awaitTermination(timeout, unit);
  }
}
