package org.ubipri.prisec.coap.internal.commands;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.Checksum;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.io.ProcessLock;
import org.ubipri.prisec.internal.text.Text;

/** The latest command that a device has begun. Ids only rise, so no earlier one need be kept. */
public final class CommandFile implements AutoCloseable {
  private static final byte VERSION = 1;
  private static final int HEAD_BYTES = 1 + Long.BYTES + 1 + Integer.BYTES;
  private static final int SUCCEEDED = 1;
  private static final int REPORTED = 2;

  /** What the gateway is to be told of a command, were the device to stop now. */
  @SuppressWarnings("ArrayRecordComponent") // It is neither compared nor changed.
  public record Entry(long id, boolean succeeded, boolean reported, int format, byte[] payload) {
    /** Without the result, which may be secret. */
    @Override
    public String toString() {
      return "Entry[" + Long.toHexString(id) + "]";
    }
  }

  private final Path file;
  private final ProcessLock lock;

  /** Locks the file until {@link #close}. Its folder must exist. */
  public CommandFile(Path path) {
    try {
      // A new entry is renamed into place, which must replace the file and not a link to it.
      this.file = Files.isSymbolicLink(path) ? path.toRealPath() : path;
    } catch (IOException e) {
      throw PrivateFiles.failure("open", path, e);
    }
    this.lock = ProcessLock.take(file.resolveSibling(file.getFileName() + ".lock"), path);
  }

  /** Empty if there is no file yet. A damaged one throws, since it may hide a command that ran. */
  public Optional<Entry> read() {
    byte[] bytes;
    try {
      bytes = Files.readAllBytes(file);
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw PrivateFiles.failure("read", file, e);
    }
    ByteBuffer record =
        Checksum.verify(bytes)
            .filter(it -> it.remaining() >= HEAD_BYTES && it.get(0) == VERSION)
            .orElseThrow(this::damaged)
            .position(1);
    long id = record.getLong();
    byte flags = record.get();
    int format = record.getInt();
    byte[] payload = new byte[record.remaining()];
    record.get(payload);
    return Optional.of(
        new Entry(id, (flags & SUCCEEDED) != 0, (flags & REPORTED) != 0, format, payload));
  }

  private InvalidInputException damaged() {
    return new InvalidInputException(
        Text.printable(file.toString())
            + " is damaged, or is no record of commands that this version knows."
            + " If it is damaged, cancel the device's open commands, and then delete it.");
  }

  /** Returns once the entry is on the disk. */
  public void write(Entry entry) {
    ByteBuffer record =
        ByteBuffer.allocate(HEAD_BYTES + entry.payload().length + Checksum.BYTES)
            .put(VERSION)
            .putLong(entry.id())
            .put((byte) ((entry.succeeded() ? SUCCEEDED : 0) | (entry.reported() ? REPORTED : 0)))
            .putInt(entry.format())
            .put(entry.payload());
    PrivateFiles.replace(file, Checksum.seal(record));
  }

  @Override
  public void close() {
    lock.close();
  }
}
