package org.ubipri.prisec.gateway.forwarding.destination;

import io.netty.channel.nio.NioEventLoop;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** The one thread that serves every socket toward an upstream. Nothing on it may block. */
public final class UpstreamLoop implements AutoCloseable {

  static {
    // Channels' ids never leave the process, and Netty warns on a host without a MAC address.
    System.getProperties().putIfAbsent("io.netty.machineId", "00:00:00:00:00:01");
    if (Runtime.version().feature() >= 24) {
      // From there on, the JVM warns of sun.misc.Unsafe.
      System.getProperties().putIfAbsent("io.netty.noUnsafe", "true");
    }
  }

  private static final int MAX_DATAGRAM_BYTES = 65_535;

  private final NioEventLoopGroup group =
      new NioEventLoopGroup(1, new DefaultThreadFactory("gateway-upstream", true));
  private final NioEventLoop events = (NioEventLoop) group.next();
  private final ByteBuffer datagram = ByteBuffer.allocateDirect(MAX_DATAGRAM_BYTES);
  private final Executor workers;

  /** The workers take what would stall it: name look-ups, checking certificates and inflating. */
  public UpstreamLoop(Executor workers) {
    this.workers = workers;
    // Its thread starts now. If a reload through the admin API started it, Tomcat would claim it.
    events.execute(() -> {});
  }

  public ScheduledExecutorService executor() {
    return events;
  }

  NioEventLoopGroup group() {
    return group;
  }

  NioEventLoop events() {
    return events;
  }

  Executor workers() {
    return workers;
  }

  /** An empty buffer to read into, on the loop alone. */
  ByteBuffer datagramBuffer() {
    return datagram.clear();
  }

  /** Runs it on the loop, and at once if that is the caller. */
  void run(Runnable task) {
    if (events.inEventLoop()) {
      task.run();
      return;
    }
    try {
      events.execute(task);
    } catch (RejectedExecutionException e) {
      // The loop has ended, and closed all its sockets.
    }
  }

  @Override
  public void close() {
    var unused = group.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2000);
  }
}
