package org.ubipri.prisec.e2e.manual;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.e2e.Packaged;

/**
 * Takes each page's {@link Step}s in order, in an empty folder, with the packaged command. A page
 * has a network of its own with only loopback in it, so the default ports are free and nothing else
 * can be reached.
 */
@Tag("slow")
class FollowTheManualTest {
  private static final int PATIENCE_MINUTES = 10;

  /** Their commands are the checks themselves, and this test is one of them. */
  private static final List<String> ABOUT_THE_CHECKS =
      List.of("docs/testing.md", "docs/fuzzing.md");

  private record Outcome(int exitCode, String log) {}

  @TempDir Path folder;

  static Stream<Page> pages() {
    return Page.all().stream()
        .filter(page -> !ABOUT_THE_CHECKS.contains(page.toString()))
        .filter(page -> Step.of(page).stream().anyMatch(Step.Run.class::isInstance));
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyCommandWorks(Page page) throws Exception {
    Outcome outcome = follow(page);
    assertThat(outcome.exitCode()).as(outcome.log()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "    false | cat",
        "```\ntrue # exits with 3\n```",
        "1. Then:\n\n       cd nowhere",
        "    echo a b\n\n<!-- prints -->\n\n    a c"
      })
  void aWrongPageIsCaught(String text) throws Exception {
    Outcome outcome = follow(Page.of(Page.ROOT.resolve("wrong.md"), text));
    assertThat(outcome.exitCode()).isNotZero();
    assertThat(outcome.log()).contains("wrong.md:");
  }

  private Outcome follow(Page page) throws IOException, InterruptedException {
    Path steps =
        Files.writeString(
            folder.resolve("steps"),
            Step.of(page).stream().map(FollowTheManualTest::call).collect(joining("\n")));
    Path log = folder.resolve("log");
    String reader = Page.ROOT.resolve("src/test/manual/follow").toString();
    ProcessBuilder builder =
        new ProcessBuilder("unshare", "--net", "--map-root-user", reader, steps.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("PRISEC", Packaged.script(folder.resolve("prisec")).toString());
    Process process = builder.start();
    try {
      process.getOutputStream().close();
      boolean ended = process.waitFor(PATIENCE_MINUTES, TimeUnit.MINUTES);
      assertThat(ended).as("ends in time, after:%n%s", Files.readString(log)).isTrue();
      return new Outcome(process.exitValue(), Files.readString(log));
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }

  private static String call(Step step) {
    if (step instanceof Step.Run run) {
      return call("run", run.place(), run.command());
    } else if (step instanceof Step.Save save) {
      return call("save", save.path(), save.text());
    } else if (step instanceof Step.Prints prints) {
      return call("prints", prints.place(), prints.text());
    }
    return "";
  }

  private static String call(String... words) {
    return Stream.of(words).map(it -> "'" + it.replace("'", "'\\''") + "'").collect(joining(" "));
  }
}
