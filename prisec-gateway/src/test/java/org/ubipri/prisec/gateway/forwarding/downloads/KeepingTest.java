package org.ubipri.prisec.gateway.forwarding.downloads;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.requests.Failure;

/** The bounds on what is kept for downloads, and what the disk gets to see. */
class KeepingTest {
  private final AtomicLong now = new AtomicLong();
  private final List<String> dropped = new ArrayList<>();
  private final Shelf<String, String> shelf = new Shelf<>(() -> 30, now::get, dropped::add);

  private boolean put(String device, String item) {
    return shelf.put(device, item, item, 10);
  }

  @Test
  void equalsDoNotDisplaceEachOtherUntilOneIsFinishedOrIdle() {
    List.of("a", "b", "c").forEach(it -> put(it, it));
    assertThat(put("d", "d")).isFalse();

    shelf.finish("b");
    assertThat(put("d", "d")).isTrue();
    now.addAndGet(Shelf.IDLE_NANOS);
    shelf.use("a", "a");
    assertThat(put("e", "e")).isTrue();

    assertThat(dropped).containsExactly("b", "c");
    assertThat(shelf.bytes()).isEqualTo(30);
  }

  @Test
  void aDeviceThatTookAllKeepsItsShare() {
    List.of("1", "2", "3").forEach(it -> put("greedy", it));

    assertThat(Stream.of("greedy", "a", "b", "c").map(it -> put(it, it)))
        .containsExactly(false, true, true, false);
    assertThat(shelf.of("greedy")).containsExactly("3");
  }

  @Test
  void aPauseEndsAfterFiveMinutesUnlessTheBodyIsShared() {
    List.of("paused", "finished", "shared").forEach(it -> put("a", it));
    shelf.finish("finished");

    now.set(Duration.ofSeconds(299).toNanos());
    shelf.expire("shared"::equals);
    assertThat(dropped).containsExactly("finished");
    now.set(Duration.ofMinutes(5).toNanos());
    shelf.expire("shared"::equals);
    assertThat(shelf.of("a")).containsExactly("shared");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void theDiskGetsNoNameAndNoPlaintextAndAFreedBodyGivesNoOthersBytes(@TempDir Path folder)
      throws IOException {
    try (BodyFile file = new BodyFile(folder)) {
      BodyFile.Pages first = written(file, "secret");
      assertThat(first.read(8192 + 4, 6).join()).asString().isEqualTo("secret");
      assertThat(folder).isEmptyDirectory();
      Path descriptor = descriptorIn(folder);
      assertThat(Files.readString(descriptor, ISO_8859_1))
          .hasSize(18_000 + 3 * 16)
          .doesNotContain("secret");

      first.free();
      written(file, "theirs");

      assertThat(Files.size(descriptor)).isEqualTo(18_000 + 3 * 16);
      assertThatThrownBy(() -> first.read(0, 6).join()).hasCauseInstanceOf(Failure.class);
    }
  }

  private static BodyFile.Pages written(BodyFile file, String word) {
    BodyFile.Pages pages = file.new Pages();
    pages.append(word.repeat(3000).getBytes(ISO_8859_1)).join();
    pages.end().join();
    return pages;
  }

  private static Path descriptorIn(Path folder) throws IOException {
    try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
      for (Path descriptor : open.toList()) {
        if (Files.isRegularFile(descriptor)
            && Files.readSymbolicLink(descriptor).startsWith(folder)) {
          return descriptor;
        }
      }
    }
    throw new AssertionError("No file is open in " + folder);
  }

  @Test
  void aDeviceMayLeaveOnlySoMuchUnread(@TempDir Path folder) {
    byte[] body = new byte[KeptBodies.MAX_BYTES];
    try (KeptBodies bodies = new KeptBodies(folder, now::get)) {
      Runnable fetch =
          () -> {
            BodyFile.Pages pages = bodies.begin("restless", body.length);
            pages.free();
            var unused = bodies.append("restless", pages, body);
            bodies.abandon(pages);
          };
      IntStream.range(0, 16).forEach(it -> fetch.run());

      assertThatThrownBy(() -> IntStream.range(0, 2).forEach(it -> fetch.run()))
          .hasMessageContaining("too many downloads");
      bodies.abandon(bodies.begin("other", body.length));
      assertThat(bodies.bytes()).isZero();
    }
  }
}
