package org.ubipri.prisec.coap.context;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.internal.io.Checksum;
import org.ubipri.prisec.internal.io.PrivateFiles;

/**
 * Tenures in a folder that one process has to itself, each with a file for its promise and perhaps
 * one for its handover. Every earlier process had ended when this one got the folder, so a file
 * that is lost or damaged costs only precision.
 */
final class TenureFiles implements TenureStore, AutoCloseable {
  static final int KEPT_TENURES = 100;
  static final int KEPT_HANDOVERS = 4;

  private static final Logger LOG = LoggerFactory.getLogger("org.ubipri.prisec.coap");
  private static final Pattern OWN_FILE = Pattern.compile("([0-9a-f]{8})\\.(tenure|handover).*");
  private static final byte[] NONE = {};

  private final Path folder;
  private final LongSupplier wallMillis;
  private final LongSupplier nanos;
  private final DiskThread writer = new DiskThread("prisec-tenures");
  private final DiskThread reader = new DiskThread("prisec-handovers");
  private final Set<Integer> beginning = ConcurrentHashMap.newKeySet();

  /** Only the writer changes these three, once the folder is read. */
  private final Map<Integer, Tenure> tenures = new ConcurrentHashMap<>();

  private volatile Duration unknownEndedAt;
  private long lastSerial;

  /** An end is a reading of the monotonic clock, and null while the tenure goes on. */
  private record Tenure(int id, long serial, @Nullable Duration end, @Nullable Handover handover) {}

  TenureFiles(Path folder, LongSupplier wallMillis, LongSupplier nanos) {
    this.folder = folder;
    this.wallMillis = wallMillis;
    this.nanos = nanos;
    long openedWallMillis = wallMillis.getAsLong();
    unknownEndedAt = now();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
      for (Path file : files) {
        Matcher name = OWN_FILE.matcher(String.valueOf(file.getFileName()));
        if (name.matches()) {
          load(HexFormat.fromHexDigits(name.group(1)), file, openedWallMillis);
        }
      }
    } catch (IOException e) {
      throw PrivateFiles.failure("read", folder, e);
    }
  }

  private void load(int id, Path file, long openedWallMillis) {
    TenurePromise promise = readPromise(id).orElse(null);
    if (promise == null || !(file.equals(promiseFile(id)) || file.equals(handoverFile(id)))) {
      discard(file);
      return;
    }
    Duration opened = unknownEndedAt;
    Duration end = opened.minus(promise.endedBefore(openedWallMillis, opened.toNanos()));
    Handover handover = Files.exists(handoverFile(id)) ? new Handover(id) : null;
    tenures.put(id, new Tenure(id, promise.serial(), end, handover));
    lastSerial = Math.max(lastSerial, promise.serial());
  }

  private Optional<TenurePromise> readPromise(int id) {
    try (InputStream in = Files.newInputStream(promiseFile(id))) {
      return TenurePromise.parse(in.readNBytes(TenurePromise.BYTES + 1))
          .filter(it -> it.tenure() == id);
    } catch (IOException asGoodAsDamaged) {
      return Optional.empty();
    }
  }

  @Override
  public CompletionStage<Void> begin(int id, Duration term) {
    beginning.add(id);
    return writer.submit(() -> start(id, term)).thenAccept(begun -> {});
  }

  private Tenure start(int id, Duration term) {
    try {
      if (tenures.containsKey(id)) {
        throw new IllegalStateException("Tenure " + nameOf(id) + " has begun before");
      }
      Tenure tenure = new Tenure(id, ++lastSerial, null, null);
      promise(tenure, term);
      tenures.put(id, tenure);
      prune();
      return tenure;
    } finally {
      beginning.remove(id);
    }
  }

  @Override
  public CompletionStage<Boolean> extend(int id, Duration term) {
    return writer.submit(
        () -> {
          Tenure tenure = tenures.get(id);
          if (tenure == null || tenure.end != null) {
            return false;
          }
          promise(tenure, term);
          return true;
        });
  }

  @Override
  public CompletionStage<Void> end(int id, byte[] handover) {
    byte[] record =
        Checksum.seal(
            ByteBuffer.allocate(Integer.BYTES + handover.length + Checksum.BYTES)
                .putInt(id)
                .put(handover));
    return writer.submit(() -> finish(id, record)).thenAccept(known -> {});
  }

  private boolean finish(int id, byte[] record) {
    Tenure tenure = tenures.get(id);
    if (tenure == null) {
      return false;
    }
    Duration end = now();
    Handover handover = null;
    try {
      promise(tenure, Duration.ZERO);
      PrivateFiles.replace(handoverFile(id), record);
      handover = new Handover(id);
    } finally {
      tenures.put(id, new Tenure(id, tenure.serial, end, handover));
      if (handover == null) {
        // The one that this was to replace is out of date.
        discard(handoverFile(id));
      }
    }
    prune();
    return true;
  }

  @Override
  public CompletionStage<Optional<Ended>> endOf(int id) {
    if (writer.isClosed()) {
      // Another process may have begun tenures since.
      return failedFuture(DiskThread.closed());
    }
    boolean isBeginning = beginning.contains(id);
    Tenure tenure = tenures.get(id);
    Duration end = tenure == null ? unknownEndedAt : tenure.end;
    if (end == null || (isBeginning && tenure == null)) {
      return completedFuture(Optional.empty());
    }
    CompletionStage<byte[]> handover =
        tenure == null || tenure.handover == null ? completedFuture(NONE) : tenure.handover.get();
    return handover.thenApply(bytes -> Optional.of(new Ended(now().minus(end), bytes)));
  }

  @Override
  public void close() {
    writer.close();
    reader.close();
  }

  private void promise(Tenure tenure, Duration term) {
    Path file = promiseFile(tenure.id);
    if (Files.exists(file)) {
      DiskThread.overwrite(file, 0, promiseOf(tenure, term));
    } else {
      PrivateFiles.createFolder(folder);
      PrivateFiles.replace(file, promiseOf(tenure, term));
    }
  }

  private byte[] promiseOf(Tenure tenure, Duration term) {
    return new TenurePromise(
            tenure.id, tenure.serial, wallMillis.getAsLong(), nanos.getAsLong(), term)
        .toBytes();
  }

  private void prune() {
    List<Tenure> newestFirst =
        tenures.values().stream()
            .sorted(Comparator.comparingLong(Tenure::serial).reversed())
            .toList();
    int handovers = 0;
    for (int i = 0; i < newestFirst.size(); i++) {
      Tenure tenure = newestFirst.get(i);
      if (tenure.handover != null && (++handovers > KEPT_HANDOVERS || i >= KEPT_TENURES)) {
        tenures.put(tenure.id, new Tenure(tenure.id, tenure.serial, tenure.end, null));
        discard(handoverFile(tenure.id));
      }
      if (tenure.end != null && i >= KEPT_TENURES) {
        if (tenure.end.compareTo(unknownEndedAt) > 0) {
          unknownEndedAt = tenure.end;
        }
        tenures.remove(tenure.id);
        discard(promiseFile(tenure.id));
      }
    }
  }

  private static void discard(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      LOG.warn("{}", PrivateFiles.failure("delete", file, e).getMessage());
    }
  }

  private Duration now() {
    return Duration.ofNanos(nanos.getAsLong());
  }

  private Path promiseFile(int id) {
    return folder.resolve(nameOf(id) + ".tenure");
  }

  private Path handoverFile(int id) {
    return folder.resolve(nameOf(id) + ".handover");
  }

  private static String nameOf(int id) {
    return HexFormat.of().toHexDigits(id);
  }

  /** May have megabytes, and a whole fleet may ask for it, so all share one reading. */
  private final class Handover {
    private final int id;
    private SoftReference<@Nullable CompletableFuture<byte[]>> reading = new SoftReference<>(null);

    Handover(int id) {
      this.id = id;
    }

    synchronized CompletionStage<byte[]> get() {
      CompletableFuture<byte[]> bytes = reading.get();
      if (bytes == null) {
        bytes = reader.submit(this::read);
        reading = new SoftReference<>(bytes);
      }
      return bytes;
    }

    private byte[] read() {
      try {
        byte[] file = Files.readAllBytes(handoverFile(id));
        return Checksum.verify(file)
            .filter(in -> in.remaining() >= Integer.BYTES && in.getInt() == id)
            .map(in -> Arrays.copyOfRange(file, in.position(), in.limit()))
            .orElse(NONE);
      } catch (IOException asGoodAsDamaged) {
        return NONE;
      }
    }
  }
}
