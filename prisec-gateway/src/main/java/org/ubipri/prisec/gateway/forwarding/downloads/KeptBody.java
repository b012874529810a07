package org.ubipri.prisec.gateway.forwarding.downloads;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** A response's body, in the heap or in the {@link BodyFile}. */
final class KeptBody {
  /** Equal bodies are kept once, whoever fetched them. */
  record Id(String digest, boolean onDisk) {}

  private final Id id;
  private final int size;
  private final byte @Nullable [] bytes;
  private final BodyFile.@Nullable Pages pages;
  private volatile @Nullable Long sharedUntil;

  KeptBody(byte[] bytes) {
    this(DigestUtils.sha256(bytes), bytes.length, bytes, null);
  }

  KeptBody(byte[] digest, int size, byte @Nullable [] bytes, BodyFile.@Nullable Pages pages) {
    this.id = new Id(HexFormat.of().formatHex(digest), pages != null);
    this.size = size;
    this.bytes = bytes;
    this.pages = pages;
  }

  Id id() {
    return id;
  }

  int size() {
    return size;
  }

  /** It depends only on the content, so it holds after a restart and on every replica. */
  byte[] entityTag() {
    return HexFormat.of().parseHex(id.digest(), 0, 2 * Long.BYTES);
  }

  CompletableFuture<byte[]> read(int offset, int length) {
    return pages != null
        ? pages.read(offset, length)
        : CompletableFuture.completedFuture(
            Arrays.copyOfRange(Objects.requireNonNull(bytes), offset, offset + length));
  }

  void shareUntil(long nanos) {
    sharedUntil = nanos;
  }

  boolean isSharedAt(long nanos) {
    Long until = sharedUntil;
    return until != null && until - nanos > 0;
  }

  void free() {
    if (pages != null) {
      pages.free();
    }
  }
}
