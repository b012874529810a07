package org.ubipri.prisec.gateway.common;

import java.nio.file.Files;
import java.nio.file.Path;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.io.Home;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.io.ProcessLock;
import org.ubipri.prisec.internal.text.Text;

/** The files of one gateway, under {@code $PRISEC_HOME}. */
public record GatewayHome(Path root) {
  public GatewayHome {
    root = root.toAbsolutePath();
  }

  public static GatewayHome locate() {
    return new GatewayHome(Home.locate());
  }

  public Path config() {
    return root.resolve("gateway.yaml");
  }

  public Path folder() {
    return root.resolve("gateway");
  }

  public Path database() {
    return folder().resolve("gateway.db");
  }

  public Path keys() {
    return folder().resolve("keys.json");
  }

  public Path marks() {
    return folder().resolve("marks");
  }

  public Path endings() {
    return folder().resolve("ended.db");
  }

  public Path runs() {
    return folder().resolve("runs");
  }

  public Path adminToken() {
    return folder().resolve("admin.token");
  }

  /** Held by a running gateway and by a restore, since one process owns the base contexts. */
  public ProcessLock lock() {
    PrivateFiles.createFolder(folder());
    return ProcessLock.take(lockFile(), folder());
  }

  /** For a gateway that runs: fails if its folder has gone, and the lock with it. */
  public void requirePresent() {
    if (!Files.exists(lockFile())) {
      throw new UnavailableException(
          Text.printable(folder() + " has been deleted or emptied. Start the gateway again."));
    }
  }

  private Path lockFile() {
    return folder().resolve("gateway.lock");
  }
}
