package org.ubipri.prisec.coap.context;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.text.Text;

/** A record's file, and the reserving of sequence numbers in it. */
final class StoredContext {
  private final Path file;
  private ContextRecord known;

  /** A write can fail after its rename, and so leave this in the file. */
  private @Nullable ContextRecord attempted;

  StoredContext(Path file, ContextRecord known) {
    this.file = file;
    this.known = known;
  }

  synchronized Credentials credentials() {
    return known.credentials();
  }

  /** Advances the stored counter, provided that nobody else has changed the file. */
  synchronized long reserve(int count, long floor) {
    if (count < 1) {
      throw new IllegalArgumentException("Cannot reserve " + count + " sequence numbers");
    }
    ContextRecord stored = ContextRecord.read(file);
    if (!stored.equals(known) && !stored.equals(attempted)) {
      throw new ProtectionException(
          Reason.OWNERSHIP_LOST, Text.printable(file + " was changed by someone else."));
    }
    known = stored;
    long first = Math.max(stored.nextSequenceNumber(), floor);
    ContextRecord advanced =
        new ContextRecord(stored.device(), stored.credentials(), first + count);
    attempted = advanced;
    PrivateFiles.replace(file, advanced.toJson());
    known = advanced;
    return first;
  }
}
