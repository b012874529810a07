package org.ubipri.prisec.coap.context;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.io.PrivateFiles;

/** Waits for the disk in place of its callers, one task at a time and in their order. */
final class DiskThread implements AutoCloseable {
  private static final int IDLE_SECONDS = 10;

  private final ThreadPoolExecutor executor;
  private volatile @Nullable Thread thread;

  DiskThread(String name) {
    executor =
        new ThreadPoolExecutor(
            1,
            1,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            work -> {
              Thread created = new Thread(work, name);
              created.setDaemon(true);
              return created;
            });
    executor.allowCoreThreadTimeOut(true);
  }

  <T> CompletableFuture<T> submit(Supplier<T> task) {
    try {
      return CompletableFuture.supplyAsync(
          () -> {
            thread = Thread.currentThread();
            return task.get();
          },
          executor);
    } catch (RejectedExecutionException e) {
      return CompletableFuture.failedFuture(closed());
    }
  }

  boolean isClosed() {
    return executor.isShutdown();
  }

  static UnavailableException closed() {
    return new UnavailableException("The context store has been closed.");
  }

  /** Overwrites part of a file. Its size stays, so forcing it need not wait for its metadata. */
  static void overwrite(Path file, long position, byte[] content) {
    try (FileChannel out = FileChannel.open(file, StandardOpenOption.WRITE)) {
      ByteBuffer rest = ByteBuffer.wrap(content);
      while (rest.hasRemaining()) {
        out.write(rest, position + rest.position());
      }
      out.force(false);
    } catch (IOException e) {
      throw PrivateFiles.failure("write", file, e);
    }
  }

  /** Returns only when all tasks are done, since the next process may then take the folder. */
  @Override
  public void close() {
    executor.shutdown();
    if (Thread.currentThread().equals(thread)) {
      // A stage's dependent is closing the store, and cannot wait for its own thread.
      List<Runnable> rest = new ArrayList<>();
      executor.getQueue().drainTo(rest);
      rest.forEach(Runnable::run);
      return;
    }
    boolean interrupted = false;
    while (!executor.isTerminated()) {
      try {
        executor.awaitTermination(1, TimeUnit.DAYS);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
