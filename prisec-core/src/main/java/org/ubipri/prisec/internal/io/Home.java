package org.ubipri.prisec.internal.io;

import java.nio.file.Path;
import java.util.Map;

/** The folder that holds PRISEC's state. Finding it creates nothing. */
public final class Home {
  public static final String VARIABLE = "PRISEC_HOME";

  private Home() {}

  /** {@code $PRISEC_HOME}, else {@code prisec} in the XDG data folder. */
  public static Path locate() {
    return locate(System.getenv(), System.getProperty("user.home", ""));
  }

  static Path locate(Map<String, String> environment, String accountHome) {
    String chosen = environment.getOrDefault(VARIABLE, "");
    if (!chosen.isBlank()) {
      return Path.of(chosen);
    }
    // The XDG specification says to ignore a relative path.
    Path data = Path.of(environment.getOrDefault("XDG_DATA_HOME", ""));
    if (data.isAbsolute()) {
      return data.resolve("prisec");
    }
    String home = environment.getOrDefault("HOME", "");
    return Path.of(home.isBlank() ? accountHome : home, ".local", "share", "prisec");
  }
}
