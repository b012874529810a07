package org.ubipri.prisec.cli;

import com.sun.management.OperatingSystemMXBean;
import java.io.PrintWriter;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import org.ubipri.prisec.cli.support.ExitCode;
import org.ubipri.prisec.gateway.Gateway;
import org.ubipri.prisec.gateway.common.GatewayHome;

/**
 * Runs the common commands and a gateway in a home that is thrown away, so that the launcher learns
 * which classes to archive. It writes files to the current folder.
 */
public final class Rehearsal {
  /** Writing the archive takes about 400 MB, which a small container's gateway may need. */
  private static final long MIN_MEMORY = 1500L << 20;

  private Rehearsal() {}

  public static void main(String[] args) {
    GatewayHome home = GatewayHome.locate();
    if (Files.exists(home.root())) {
      throw new IllegalStateException("A rehearsal needs a PRISEC_HOME that does not exist yet.");
    }
    if (ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize()
        < MIN_MEMORY) {
      throw new IllegalStateException("There is too little memory to write a class archive.");
    }
    run("select --level basic --environment public --json");
    run("select --level basic --environment public");
    run("device add lamp --level basic --environment public");
    run("device export lamp --format json --out lamp");
    run("gateway check --help");
    try (Gateway gateway = Gateway.start(home, null, 0, 0)) {
      run(
          "client post "
              + gateway.coapAddresses().get(0)
              + "/echo --credentials lamp/credentials.json --payload 1");
    }
    run("device show lamp");
    System.exit(ExitCode.DONE);
  }

  private static void run(String line) {
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    if (Main.run(line.split(" ", -1), nowhere, nowhere) != ExitCode.DONE) {
      throw new IllegalStateException("The rehearsal failed at: " + line);
    }
  }
}
