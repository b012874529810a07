package org.ubipri.prisec.gateway.database;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.io.ProcessLock;

/** Lets one process at a time set a file up, while the others wait for it. */
public record SetupLock(ProcessLock lock) implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  public static SetupLock beside(Path file) {
    PrivateFiles.createFolder(Objects.requireNonNull(file.getParent()));
    Path lockFile = file.resolveSibling("setup.lock");
    long start = System.nanoTime();
    while (true) {
      try {
        return new SetupLock(ProcessLock.take(lockFile, file));
      } catch (UnavailableException e) {
        // One with a cause is the file system's, and waiting would not mend it.
        if (e.getCause() != null || System.nanoTime() - start > PATIENCE.toNanos()) {
          throw e;
        }
        LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
      }
    }
  }

  @Override
  public void close() {
    lock.close();
  }
}
