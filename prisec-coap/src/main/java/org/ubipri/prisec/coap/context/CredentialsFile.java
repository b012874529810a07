package org.ubipri.prisec.coap.context;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.io.ProcessLock;
import org.ubipri.prisec.internal.text.Text;

/**
 * A device's credentials in a JSON file. The client keeps its sequence counter in the same file, so
 * the file must be writable. It may be moved, and put back from a backup while the clock is right,
 * but two copies must never be in use.
 */
public final class CredentialsFile implements DeviceContext, AutoCloseable {
  private final ProcessLock lock;
  private final StoredContext stored;
  private final CounterMark mark;
  private final long floor;

  private CredentialsFile(ProcessLock lock, Path file) {
    this.lock = lock;
    this.stored = new StoredContext(file, ContextRecord.read(file));
    this.mark = new CounterMark(file, stored.credentials());
    this.floor = Math.max(SequenceClock.now(), mark.read());
  }

  /**
   * Writes new credentials for a device, readable by the file's owner alone. Write them once.
   *
   * @throws InvalidInputException if the file exists; it may hold a counter
   * @throws UnavailableException if it cannot be written
   */
  public static void write(Path file, Credentials credentials) {
    PrivateFiles.createFolder(Objects.requireNonNull(file.toAbsolutePath().getParent()));
    PrivateFiles.create(file, new ContextRecord(null, credentials, 0).toJson());
  }

  /** What {@link #write} puts in the file, for credentials that reach their device another way. */
  public static String toJson(Credentials credentials) {
    return new String(new ContextRecord(null, credentials, 0).toJson(), UTF_8);
  }

  /**
   * Opens the file, and locks it until {@link #close}.
   *
   * @throws InvalidInputException with the place and the cause, if it is missing or damaged
   * @throws UnavailableException if another client has it open
   */
  public static CredentialsFile open(Path file) {
    // First, so that a wrong path gets its error and leaves no lock file behind.
    if (ContextRecord.read(file).device() != null) {
      throw new InvalidInputException(
          Text.printable(file + " is a server's record, whose counter is not the device's."));
    }
    Path real;
    try {
      // The counter is renamed into place, which must replace the file and not a link to it.
      real = file.toRealPath();
    } catch (IOException e) {
      throw PrivateFiles.failure("open", file, e);
    }
    ProcessLock lock = ProcessLock.take(real.resolveSibling(real.getFileName() + ".lock"), file);
    try {
      return new CredentialsFile(lock, real);
    } catch (RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  @Override
  public Credentials credentials() {
    return stored.credentials();
  }

  @Override
  public synchronized long reserve(int count) {
    if (!lock.isHeld()) {
      throw new IllegalStateException("The credentials file has been closed");
    }
    long first = stored.reserve(count, floor);
    mark.write(first + count);
    return first;
  }

  @Override
  public synchronized void close() {
    lock.close();
  }
}
