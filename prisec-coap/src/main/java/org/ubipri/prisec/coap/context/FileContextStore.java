package org.ubipri.prisec.coap.context;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.io.ProcessLock;
import org.ubipri.prisec.internal.text.Text;

/**
 * A server's base contexts in a folder, one file for each device, for one process at a time. The
 * subfolder {@code runs} holds its {@link RunRecords}.
 *
 * <p>Its numbers follow the {@link SequenceClock}, so a folder that is put back from a backup
 * repeats no nonce while the clock is right.
 */
public final class FileContextStore implements ContextStore, AutoCloseable {
  private final Path folder;
  private final ProcessLock processLock;
  private final long floor = SequenceClock.now();
  private final RunRecords runs;
  private final Map<String, Entry> byDevice = new ConcurrentHashMap<>();
  private final Map<ByteBuffer, Entry> bySenderId = new ConcurrentHashMap<>();

  /** Devices reserve side by side; enrolment, rotation, removal and closing exclude them all. */
  private final ReadWriteLock writers = new ReentrantReadWriteLock();

  private FileContextStore(Path folder, ProcessLock processLock) {
    this.folder = folder;
    this.processLock = processLock;
    load();
    this.runs = RunRecords.open(folder.resolve("runs"));
  }

  /**
   * Opens a store, creating the folder if need be, and locks it until {@link #close}.
   *
   * @throws InvalidInputException with the file and the cause, if one is damaged
   * @throws UnavailableException if another process has the store open
   */
  public static FileContextStore open(Path folder) {
    PrivateFiles.createFolder(folder);
    ProcessLock lock = ProcessLock.take(folder.resolve("lock"), folder);
    try {
      return new FileContextStore(folder, lock);
    } catch (RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  private void load() {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.json")) {
      for (Path file : files) {
        ContextRecord record = ContextRecord.read(file);
        String device = record.device();
        if (device == null || !file.equals(fileOf(record.credentials()))) {
          throw new InvalidInputException(
              Text.printable(
                  file + " was not written by this store under that name. Move it out."));
        }
        if (byDevice.containsKey(device)) {
          throw new InvalidInputException(
              Text.printable(file + " is a second record for device ") + Text.quote(device) + ".");
        }
        index(device, record);
      }
    } catch (IOException e) {
      throw PrivateFiles.failure("read", folder, e);
    }
  }

  /**
   * Enrols a device under a new secret, and returns the credentials to give to it.
   *
   * @throws InvalidInputException if the name is blank or taken
   */
  public Credentials enrol(String device, Cipher cipher) {
    return enrol(device, cipher, null);
  }

  /** The same, with an ID Context for peers that expect one. */
  public Credentials enrol(String device, Cipher cipher, byte @Nullable [] idContext) {
    if (device.isBlank()) {
      throw new InvalidInputException("A device needs a name.");
    }
    return exclusively(
        () -> {
          if (byDevice.containsKey(device)) {
            throw new InvalidInputException(
                "Device " + Text.quote(device) + " is enrolled already. Rotate it for a new key.");
          }
          Credentials credentials;
          do {
            credentials = Credentials.generate(cipher).withIdContext(idContext);
          } while (bySenderId.containsKey(keyOf(credentials)));
          return store(device, credentials);
        });
  }

  /**
   * Replaces a device's secret. The old one, and all grants from it, stop with the next message.
   *
   * @throws InvalidInputException if there is no such device
   */
  public Credentials rotate(String device) {
    return exclusively(() -> store(device, entryOf(device).enrolment.credentials().rotated()));
  }

  /**
   * Removes a device. Its keys stop with the next message.
   *
   * @throws InvalidInputException if there is no such device
   */
  public void remove(String device) {
    exclusively(
        () -> {
          Credentials credentials = entryOf(device).enrolment.credentials();
          PrivateFiles.delete(fileOf(credentials));
          bySenderId.remove(keyOf(credentials));
          return byDevice.remove(device) != null;
        });
  }

  /** The names of the enrolled devices. */
  public Set<String> devices() {
    return Set.copyOf(byDevice.keySet());
  }

  @Override
  public Optional<Enrolment> find(String device) {
    Entry entry = byDevice.get(device);
    return entry == null ? Optional.empty() : Optional.of(entry.enrolment);
  }

  @Override
  public Optional<Enrolment> findBySenderId(byte[] senderId, byte @Nullable [] idContext) {
    return Optional.ofNullable(bySenderId.get(ByteBuffer.wrap(senderId)))
        .map(entry -> entry.enrolment)
        .filter(it -> idContext == null || Arrays.equals(idContext, it.credentials().idContext()));
  }

  @Override
  public long reserve(Enrolment enrolment, int count) {
    writers.readLock().lock();
    try {
      Entry entry = byDevice.get(enrolment.device());
      if (entry == null || !entry.enrolment.equals(enrolment)) {
        throw new ProtectionException(
            Reason.OWNERSHIP_LOST, "The store was closed, or no longer holds this context.");
      }
      return entry.stored.reserve(count, floor);
    } finally {
      writers.readLock().unlock();
    }
  }

  @Override
  public CompletionStage<Boolean> claim(
      Enrolment enrolment, long sequenceNumber, boolean hasEffect) {
    return hasEffect
        ? runs.claim(enrolment, sequenceNumber)
        : CompletableFuture.completedFuture(true);
  }

  @Override
  public Optional<TenureStore> tenures() {
    return Optional.of(runs.tenures());
  }

  /** Frees the folder for another process. A server that still uses this store finds no devices. */
  @Override
  public void close() {
    // Outside the lock, which a dependent of one of its stages may need.
    runs.close();
    writers.writeLock().lock();
    try {
      byDevice.clear();
      bySenderId.clear();
      processLock.close();
    } finally {
      writers.writeLock().unlock();
    }
  }

  private <T> T exclusively(Supplier<T> change) {
    writers.writeLock().lock();
    try {
      if (!processLock.isHeld()) {
        throw new IllegalStateException("The context store has been closed");
      }
      return change.get();
    } finally {
      writers.writeLock().unlock();
    }
  }

  private Credentials store(String device, Credentials credentials) {
    ContextRecord record = new ContextRecord(device, credentials, 0);
    PrivateFiles.replace(fileOf(credentials), record.toJson());
    index(device, record);
    return credentials;
  }

  private void index(String device, ContextRecord record) {
    Credentials credentials = record.credentials();
    Entry entry =
        new Entry(
            new Enrolment(device, credentials), new StoredContext(fileOf(credentials), record));
    byDevice.put(device, entry);
    bySenderId.put(keyOf(credentials), entry);
  }

  private Entry entryOf(String device) {
    Entry entry = byDevice.get(device);
    if (entry == null) {
      throw new InvalidInputException("No device is enrolled as " + Text.quote(device) + ".");
    }
    return entry;
  }

  /** Named by the sender id, because a device's name is any text and no safe file name. */
  private Path fileOf(Credentials credentials) {
    return folder.resolve(HexFormat.of().formatHex(credentials.senderId()) + ".json");
  }

  private static ByteBuffer keyOf(Credentials credentials) {
    return ByteBuffer.wrap(credentials.senderId());
  }

  private record Entry(Enrolment enrolment, StoredContext stored) {}
}
