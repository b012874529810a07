package org.ubipri.prisec.e2e.stress;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.stream.Stream;

/** The gateway's wall clock, which libfaketime moves. Its monotonic clock runs on. */
public final class WallClock {
  private final Path file;

  WallClock(Path folder) throws IOException {
    this(folder, "+0d");
  }

  /** The time is in libfaketime's notation. */
  public WallClock(Path folder, String time) throws IOException {
    file = Files.writeString(folder.resolve("faketime"), time + "\n");
  }

  public List<String> variables() throws IOException {
    try (Stream<Path> folders = Files.list(Path.of("/usr/lib"))) {
      Path library =
          Stream.concat(Stream.of(Path.of("/usr/lib")), folders)
              .map(it -> it.resolve("faketime/libfaketimeMT.so.1"))
              .filter(Files::exists)
              .findAny()
              .orElseThrow(() -> new IOException("Install libfaketime."));
      return List.of(
          "LD_PRELOAD=" + library,
          "FAKETIME_TIMESTAMP_FILE=" + file,
          "FAKETIME_CACHE_DURATION=1",
          "FAKETIME_DONT_FAKE_MONOTONIC=1",
          // With it, every timed wait of a JVM returns at once.
          "FAKETIME_FORCE_MONOTONIC_FIX=0",
          "NO_FAKE_STAT=1");
    }
  }

  /** Returns once the gateway dates its responses so far from today. */
  void set(Subject gateway, int days) throws IOException {
    Path draft = Files.writeString(file.resolveSibling("draft"), "%+dd\n".formatted(days));
    Files.move(draft, file, ATOMIC_MOVE);
    Instant wanted = Instant.now().plus(Duration.ofDays(days));
    await().until(() -> Duration.between(timeOf(gateway), wanted).toHours() == 0);
  }

  private static Instant timeOf(Subject gateway) {
    String date =
        gateway.call("GET", "/health/live", "").headers().firstValue("Date").orElseThrow();
    return DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from);
  }
}
