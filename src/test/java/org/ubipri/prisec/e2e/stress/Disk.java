package org.ubipri.prisec.e2e.stress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The gateway's disk, which can run full. It is a small tmpfs that only the gateway has mounted.
 * Where that is not allowed, a limit of zero on the size of the gateway's files stands in.
 */
final class Disk {
  private static final int MEGABYTES = 48;
  private static final String MOUNT = "mount -t tmpfs -o size=" + MEGABYTES + "m tmpfs \"$0\"";

  private final Path folder;
  private final boolean isTmpfs;

  Disk(Path folder) throws InterruptedException, IOException {
    this.folder = folder;
    this.isTmpfs =
        !Boolean.getBoolean("prisec.stress.fsize")
            && run("unshare", "-rm", "sh", "-c", MOUNT, folder.toString()) == 0;
  }

  /** The shell's working folder stays the one that the mount hides, so its files can be copied. */
  List<String> commandPrefix() {
    String script = "cd \"$0\" && " + MOUNT + " && cp -a . \"$0\" && cd / && exec \"$@\"";
    return isTmpfs ? List.of("unshare", "-rm", "sh", "-c", script, folder.toString()) : List.of();
  }

  void fill(Subject gateway) throws InterruptedException, IOException {
    if (isTmpfs) {
      assertThatThrownBy(() -> Files.write(fillerOf(gateway), new byte[MEGABYTES << 20]))
          .isInstanceOf(IOException.class);
    } else {
      limit(gateway, "0:unlimited");
    }
  }

  void free(Subject gateway) throws InterruptedException, IOException {
    if (isTmpfs) {
      Files.deleteIfExists(fillerOf(gateway));
    } else {
      limit(gateway, "unlimited");
    }
  }

  private Path fillerOf(Subject gateway) {
    return Path.of("/proc/" + gateway.pid() + "/root" + folder, "filler");
  }

  private static void limit(Subject gateway, String size) throws InterruptedException, IOException {
    assertThat(run("prlimit", "--fsize=" + size, "--pid", Long.toString(gateway.pid()))).isZero();
  }

  private static int run(String... command) throws InterruptedException, IOException {
    return new ProcessBuilder(command).start().waitFor();
  }

  @Override
  public String toString() {
    return isTmpfs ? "tmpfs" : "file size limit";
  }
}
