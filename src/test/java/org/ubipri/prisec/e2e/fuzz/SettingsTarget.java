package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.require;
import static org.ubipri.prisec.e2e.fuzz.Checks.requireFitMessage;
import static org.ubipri.prisec.e2e.fuzz.Checks.requirePrintable;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.config.ConfigFile;
import org.ubipri.prisec.gateway.config.GatewayConfig;

/** The gateway's YAML. No message repeats a secret, and no token goes out in the clear unasked. */
final class SettingsTarget implements Target {
  private static final String SECRET = "only-in-the-environment";

  /** In a file system of its own, so that no path in an input leads to a file of this machine. */
  private final Path file =
      FileSystems.newFileSystem(Inputs.scratch().resolve("files.zip"), Map.of("create", "true"))
          .getPath("/gateway.yaml");

  SettingsTarget() throws IOException {
    for (String name : List.of("policy.json", "profile.json", "rules.json")) {
      Files.copy(SAMPLES.resolve(name), file.resolveSibling(name));
    }
  }

  @Override
  public List<byte[]> samples() throws IOException {
    return Inputs.of(SAMPLES.resolve("gateway/gateway.yaml"));
  }

  @Override
  public boolean test(byte[] input) {
    String text = new String(input, StandardCharsets.UTF_8);
    GatewayConfig config;
    try {
      config = ConfigFile.parse(file, text, name -> name.equals("TOKEN") ? SECRET : null);
    } catch (InvalidInputException refusal) {
      requireFitMessage(refusal.getMessage());
      require(!refusal.getMessage().contains(SECRET), "a message holds a secret");
      return false;
    }
    GatewayConfig.Admin admin = config.startup().admin();
    require(
        admin.tls() != null
            || admin.address().getAddress().isLoopbackAddress()
            || text.toLowerCase(Locale.ROOT).contains("plain"),
        "the admin API is on the network without TLS");
    for (GatewayConfig.Route route : config.routes()) {
      requirePrintable(route.name() + route.upstream());
      require(!route.methods().isEmpty() && !route.path().contains(".."), "an unfit route");
    }
    if (config.ubipri() != null) {
      String accounts = config.ubipri().accounts().values().toString();
      requirePrintable(accounts);
      require(!accounts.contains(SECRET), "an account's text holds a secret");
    }
    return true;
  }
}
