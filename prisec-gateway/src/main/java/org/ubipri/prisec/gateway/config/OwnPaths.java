package org.ubipri.prisec.gateway.config;

import java.util.List;

/** The resources that the gateway serves itself. */
public final class OwnPaths {
  public static final List<String> ECHO = List.of("echo");
  public static final List<String> INBOX = List.of("inbox");
  public static final List<String> COMMANDS = List.of("commands");
  public static final List<String> LOCATION = List.of("user", "location");
  public static final List<String> DISCOVERY = List.of(".well-known", "core");

  private OwnPaths() {}
}
