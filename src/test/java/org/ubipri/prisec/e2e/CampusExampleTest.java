package org.ubipri.prisec.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code examples/campus} with the packaged command, and with real Mosquitto and nginx. */
@Tag("slow")
class CampusExampleTest {
  @Test
  void itCarriesDataBothWaysAndLeavesNothingBehind(@TempDir Path folder) throws IOException {
    Path prisec = Packaged.script(folder.resolve("prisec"));
    Path scratch = Files.createDirectory(folder.resolve("scratch")).toRealPath();

    String out =
        new Cli(folder, Cli.ROOT.resolve("examples/campus/run").toString())
            .with("PRISEC", prisec.toString())
            .with("TMPDIR", scratch.toString())
            .run()
            .expect(0)
            .out();

    assertThat(out)
        .containsSubsequence(
            "campus/library/readings {\"celsius\":21.5}",
            "campus/lab/readings {\"celsius\":18.25}",
            "\"confirmed\"",
            "Sent 23.5, and got 2.04.",
            "Is back.",
            "campus/library/readings {\"celsius\":22.5}",
            "campus/library/readings {\"celsius\":23.5}",
            "the same as nginx's")
        .containsOnlyOnce("The door is unlocked.")
        .containsOnlyOnce("The door is locked.")
        .containsPattern("Has all 1048576 bytes, after a start at [1-9]");
    assertThat(scratch).isEmptyDirectory();
    assertThat(ProcessHandle.allProcesses()).noneMatch(it -> worksIn(it, scratch));
  }

  private static boolean worksIn(ProcessHandle process, Path folder) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/cwd")).startsWith(folder);
    } catch (IOException goneOrAnothers) {
      return false;
    }
  }
}
