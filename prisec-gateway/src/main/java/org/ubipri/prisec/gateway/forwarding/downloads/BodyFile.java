package org.ubipri.prisec.gateway.forwarding.downloads;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.commons.codec.digest.DigestUtils;
import org.eclipse.californium.elements.util.DaemonThreadFactory;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.requests.Failure;

/**
 * One file without a name, for the bodies that are too long for the heap. Each is encrypted page by
 * page under a key of its own that never leaves memory, so the disk learns nothing and a crash
 * leaves nothing. One thread writes and another reads, so that no caller waits for the disk.
 */
final class BodyFile implements AutoCloseable {
  /** A multiple of every block size, so a block lies within one page. */
  static final int PAGE_BYTES = 8192;

  private static final int TAG_BYTES = 16;
  private static final int NONCE_BYTES = 12;
  private static final int KEY_BYTES = 32;
  private static final int SLOT_BYTES = PAGE_BYTES + TAG_BYTES;

  /** A request that waits takes 3 KiB, so these take a sixty-fourth of a heap that is not tiny. */
  private static final int MAX_WAITING_READS =
      (int) Math.max(1024, Math.min(1 << 20, Runtime.getRuntime().maxMemory() / 64 / 3072));

  private static final ThreadLocal<Cipher> CIPHER = ThreadLocal.withInitial(BodyFile::newCipher);

  private final Path folder;
  private final ExecutorService writer =
      Executors.newSingleThreadExecutor(new DaemonThreadFactory("gateway-body-writer-"));
  private final ExecutorService reader =
      new ThreadPoolExecutor(
          1,
          1,
          0,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(MAX_WAITING_READS),
          new DaemonThreadFactory("gateway-body-reader-"));

  /** Only the writer touches these two. */
  private final BitSet taken = new BitSet();

  private final SecureRandom random = new SecureRandom();
  private volatile @Nullable FileChannel channel;
  private volatile long length;

  BodyFile(Path folder) {
    this.folder = folder;
  }

  private static Cipher newCipher() {
    try {
      return Cipher.getInstance("AES/GCM/NoPadding");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has AES-GCM", e);
    }
  }

  /** What the file could grow to. It asks the disk. */
  long room() {
    return length + folder.toFile().getUsableSpace();
  }

  private FileChannel open() throws IOException {
    FileChannel opened = channel;
    if (opened == null) {
      // On Unix, this option removes the name at once.
      opened =
          FileChannel.open(
              Files.createTempFile(folder, "downloads", ".tmp"),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
      channel = opened;
    }
    return opened;
  }

  private static <T> CompletableFuture<T> on(Executor thread, Callable<T> work) {
    try {
      return CompletableFuture.supplyAsync(
          () -> {
            try {
              return work.call();
            } catch (Exception e) {
              throw new Failure(Failure.Kind.STORE_FAILED, "The file of downloads failed: " + e);
            }
          },
          thread);
    } catch (RejectedExecutionException e) {
      return CompletableFuture.failedFuture(
          new Failure(Failure.Kind.ROUTE_BUSY, "Too many blocks wait for the disk."));
    }
  }

  /** One body. It is appended to, ended, read and freed. */
  final class Pages {
    private final MessageDigest digest = DigestUtils.getSha256Digest();
    private @Nullable SecretKeySpec key;
    private @Nullable ByteBuffer page = ByteBuffer.allocate(PAGE_BYTES);
    private int[] slots = new int[16];
    private int count;
    private int size;
    private boolean freed;
    private @Nullable Exception broken;

    CompletableFuture<?> append(byte[] bytes) {
      return writing(
          () -> {
            ByteBuffer unwritten = Objects.requireNonNull(page);
            digest.update(bytes);
            size += bytes.length;
            for (int from = 0; from < bytes.length; ) {
              int part = Math.min(unwritten.remaining(), bytes.length - from);
              unwritten.put(bytes, from, part);
              from += part;
              if (!unwritten.hasRemaining()) {
                flush(unwritten);
              }
            }
            return null;
          });
    }

    /** Gives the body's SHA-256, once all of it can be read. */
    CompletableFuture<byte[]> end() {
      return writing(
          () -> {
            flush(Objects.requireNonNull(page));
            page = null;
            return digest.digest();
          });
    }

    /** After one failure all fail, or a body could have a hole. */
    private <T> CompletableFuture<T> writing(Callable<T> step) {
      return on(
          writer,
          () -> {
            if (broken != null) {
              throw broken;
            }
            try {
              return step.call();
            } catch (Exception e) {
              broken = e;
              throw e;
            }
          });
    }

    private void flush(ByteBuffer plain) throws IOException, GeneralSecurityException {
      if (plain.position() == 0) {
        return;
      }
      if (key == null) {
        byte[] secret = new byte[KEY_BYTES];
        random.nextBytes(secret);
        key = new SecretKeySpec(secret, "AES");
      }
      ByteBuffer sealed = ByteBuffer.allocate(plain.position() + TAG_BYTES);
      cipher(Cipher.ENCRYPT_MODE, count).doFinal(plain.flip(), sealed);
      sealed.flip();
      plain.clear();
      int slot = taken.nextClearBit(count == 0 ? 0 : slots[count - 1]);
      if (count == slots.length) {
        slots = Arrays.copyOf(slots, 2 * count);
      }
      slots[count++] = slot;
      taken.set(slot);
      length = (long) taken.length() * SLOT_BYTES;
      while (sealed.hasRemaining()) {
        open().write(sealed, (long) slot * SLOT_BYTES + sealed.position());
      }
    }

    /** If the body was freed meanwhile, another's page fails the tag. */
    CompletableFuture<byte[]> read(int offset, int bytes) {
      return on(
          reader,
          () -> {
            int index = offset / PAGE_BYTES;
            ByteBuffer sealed =
                ByteBuffer.allocate(Math.min(PAGE_BYTES, size - index * PAGE_BYTES) + TAG_BYTES);
            while (sealed.hasRemaining()) {
              long position = (long) slots[index] * SLOT_BYTES + sealed.position();
              if (Objects.requireNonNull(channel).read(sealed, position) < 0) {
                throw new IOException("The body has made way for another");
              }
            }
            byte[] plain = cipher(Cipher.DECRYPT_MODE, index).doFinal(sealed.array());
            return Arrays.copyOfRange(plain, offset % PAGE_BYTES, offset % PAGE_BYTES + bytes);
          });
    }

    private Cipher cipher(int mode, int index) throws GeneralSecurityException {
      byte[] nonce = ByteBuffer.allocate(NONCE_BYTES).putInt(index).array();
      Cipher cipher = CIPHER.get();
      cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce));
      return cipher;
    }

    void free() {
      var unused =
          on(
              writer,
              () -> {
                if (!freed && count > 0) {
                  Arrays.stream(slots, 0, count).forEach(taken::clear);
                  length = (long) taken.length() * SLOT_BYTES;
                }
                freed = true;
                broken = new IOException("The body has made way for another");
                FileChannel opened = channel;
                return opened == null ? null : opened.truncate(length);
              });
    }
  }

  @Override
  public void close() {
    writer.shutdownNow();
    reader.shutdownNow();
    FileChannel opened = channel;
    try {
      if (opened != null) {
        opened.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
