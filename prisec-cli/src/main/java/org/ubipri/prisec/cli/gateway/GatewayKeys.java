package org.ubipri.prisec.cli.gateway;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.internal.io.PrivateFiles;

/** Keeps {@code prisec keys} from destroying a gateway's secrets. */
public final class GatewayKeys {
  private GatewayKeys() {}

  /** Fails if the keyring is a gateway's that needs the key, or whose database cannot be asked. */
  public static void requireUnused(Path keyring, String key) {
    // The file may be that of the home in use, through a link, or lie in some other home.
    Path twoUp = keyring.toAbsolutePath().resolve("../..").normalize();
    Stream.of(GatewayHome.locate(), new GatewayHome(twoUp))
        .filter(home -> isSameFile(home.keys(), keyring))
        .filter(
            home ->
                Files.exists(home.database())
                    || Files.exists(home.config())
                    || Files.exists(home.marks()))
        .findFirst()
        .ifPresent(
            home -> {
              try (Administration admin = Administration.open(home)) {
                admin.keyRotation().requireUnused(key);
              }
            });
  }

  private static boolean isSameFile(Path one, Path other) {
    try {
      return Files.exists(one) && Files.exists(other) && Files.isSameFile(one, other);
    } catch (IOException e) {
      throw PrivateFiles.failure("read", other, e);
    }
  }
}
