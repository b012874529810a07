package org.ubipri.prisec.gateway.config;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessRules;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.common.Durations;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.config.GatewayConfig.Admin;
import org.ubipri.prisec.gateway.config.GatewayConfig.Listener;
import org.ubipri.prisec.gateway.config.GatewayConfig.Protocol;
import org.ubipri.prisec.gateway.config.GatewayConfig.Rates;
import org.ubipri.prisec.gateway.config.GatewayConfig.Retention;
import org.ubipri.prisec.gateway.config.GatewayConfig.Route;
import org.ubipri.prisec.gateway.config.GatewayConfig.Startup;
import org.ubipri.prisec.gateway.config.GatewayConfig.Tls;
import org.ubipri.prisec.gateway.config.GatewayConfig.Ubipri;
import org.ubipri.prisec.internal.io.TextFiles;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.profile.Profile;

/** Reads the gateway's YAML file. Every failure names the file, the line and the setting. */
public final class ConfigFile {
  private static final int ADMIN_PORT = 8683;
  private static final int MAX_PORT = 65_535;
  private static final int MAX_RATE = 1_000_000;
  private static final Duration MIN_GRACE = Duration.ofSeconds(2);
  private static final Duration MAX_GRACE = Duration.ofDays(1);

  private final Consumer<Path> onFile;

  private ConfigFile(Consumer<Path> onFile) {
    this.onFile = onFile;
  }

  /** The commented file that a first start writes. */
  public static String template() {
    return TextFiles.resource(ConfigFile.class, "gateway.yaml");
  }

  /** Tells {@code onFile} of each file that the settings depend on, before it is read. */
  public static GatewayConfig read(Path file, Consumer<Path> onFile) {
    onFile.accept(file);
    return new ConfigFile(onFile).read(load(file, true));
  }

  /** For the command line, which calls no upstream and may lack the service's variables. */
  public static GatewayConfig readWithoutSecrets(Path file) {
    return new ConfigFile(any -> {}).read(load(file, false));
  }

  /** Reads only where the database is, so that a fault elsewhere in the file is no obstacle. */
  public static @Nullable PostgresAddress readDatabase(Path file) {
    return database(load(file, true).refuseMisspelt("database"));
  }

  private static Setting load(Path file, boolean serving) {
    return Setting.parse(file, TextFiles.read(file), new Variables(System::getenv, serving));
  }

  public static GatewayConfig parse(
      Path file, String text, UnaryOperator<@Nullable String> environment) {
    return new ConfigFile(any -> {})
        .read(Setting.parse(file, text, new Variables(environment, true)));
  }

  private GatewayConfig read(Setting root) {
    if (!root.isPresent()) {
      // An editor may be halfway through saving it, and the defaults may be weaker.
      throw root.error("the file has no settings. For the defaults, write 'policy: default'.");
    }
    root.allowKeys(
        "name",
        "database",
        "listeners",
        "admin",
        "policy",
        "echo",
        "routes",
        "commands",
        "ubipri",
        "rules",
        "profiles",
        "limits",
        "audit");
    Setting limits =
        root.get("limits").allowKeys("device-rate", "address-rate", "error-rate", "body-bytes");
    Setting audit = root.get("audit").allowKeys("retention", "max-events");
    boolean echo = root.get("echo").bool(true);
    RouteFormat upstreams = new RouteFormat(onFile);
    Ubipri ubipri =
        root.get("ubipri").isPresent()
            ? new UbipriFormat(upstreams).read(root.get("ubipri"))
            : null;
    List<Route> routes = upstreams.routes(root.get("routes"), echo, ubipri != null);
    Startup startup =
        new Startup(
            listeners(root.get("listeners")),
            admin(root.get("admin")),
            root.get("profiles").list().stream().map(ConfigFile::profile).toList(),
            limits.get("body-bytes").integer(65_536, 1024, 16 << 20),
            root.has("name") && !root.get("name").isUnknown()
                ? root.get("name").as(text -> Labels.check("name", text))
                : null,
            database(root));
    return new GatewayConfig(
        startup,
        policy(root.get("policy")),
        rules(root.get("rules")),
        echo,
        routes,
        ubipri,
        root.get("commands").isPresent()
            ? new CommandSourceFormat(upstreams).read(root.get("commands"), routes)
            : null,
        new Rates(
            rate(limits.get("device-rate"), 100),
            rate(limits.get("address-rate"), 5000),
            rate(limits.get("error-rate"), 100)),
        new Retention(
            audit.get("retention").or(Duration.ofDays(90), Durations::parse),
            audit.get("max-events").integer(1_000_000, 1, Integer.MAX_VALUE)),
        root.get("database").get("grace").or(GatewayConfig.DEFAULT_GRACE, ConfigFile::grace));
  }

  private static @Nullable PostgresAddress database(Setting root) {
    Setting database = root.get("database").allowKeys("url", "password", "password-file", "grace");
    return Stream.of("url", "password", "password-file").anyMatch(database::has)
        ? PostgresAddress.read(database)
        : null;
  }

  private static Duration grace(String text) {
    Duration grace = Durations.parse(text);
    if (grace.compareTo(MIN_GRACE) < 0 || grace.compareTo(MAX_GRACE) > 0) {
      throw new InvalidInputException("It must be from 2s to 24h, not " + Text.quote(text) + ".");
    }
    return grace;
  }

  private static List<Listener> listeners(Setting all) {
    List<Listener> listeners = new ArrayList<>();
    for (Setting one : all.list()) {
      Setting place =
          one.allowKeys("address", "port", "protocol", "environment").get("environment");
      Protocol protocol = one.has("protocol") ? protocol(one.get("protocol")) : Protocol.OSCORE;
      InetSocketAddress address = address(one, protocol.defaultPort);
      if (listeners.stream().anyMatch(it -> overlap(it.address(), address))) {
        throw one.error(
            "two listeners have this address and port. Either of 0.0.0.0 and \"::\" covers every address, IPv4 and IPv6.");
      }
      listeners.add(
          new Listener(
              address, protocol, one.has("environment") ? place.as(Environment::parse) : null));
    }
    InetSocketAddress loopback =
        new InetSocketAddress(InetAddress.getLoopbackAddress(), Protocol.OSCORE.defaultPort);
    return listeners.isEmpty()
        ? List.of(new Listener(loopback, Protocol.OSCORE, null))
        : List.copyOf(listeners);
  }

  private static Protocol protocol(Setting setting) {
    return switch (setting.as(it -> it.toLowerCase(Locale.ROOT))) {
      case "oscore" -> Protocol.OSCORE;
      case "dtls" -> Protocol.DTLS;
      default -> throw setting.error("expected oscore or dtls.");
    };
  }

  /** Java's wildcard sockets take both families. */
  private static boolean overlap(InetSocketAddress one, InetSocketAddress other) {
    return one.getPort() != 0
        && one.getPort() == other.getPort()
        && (one.equals(other)
            || one.getAddress().isAnyLocalAddress()
            || other.getAddress().isAnyLocalAddress());
  }

  private static Admin admin(Setting admin) {
    admin.allowKeys("address", "port", "tls", "allow-plain-http");
    InetSocketAddress address = address(admin, ADMIN_PORT);
    Setting tls = admin.get("tls").allowKeys("certificate", "key");
    boolean plainAllowed = admin.get("allow-plain-http").bool(false);
    if (admin.has("tls")) {
      return new Admin(
          address, new Tls(readable(tls.get("certificate")), readable(tls.get("key"))));
    }
    if (!address.getAddress().isLoopbackAddress() && !plainAllowed) {
      throw admin
          .get("address")
          .error(
              "tokens and secrets would cross the network in the clear. Add 'tls', or behind a proxy 'allow-plain-http: true'.");
    }
    return new Admin(address, null);
  }

  private static InetSocketAddress address(Setting owner, int defaultPort) {
    if (owner.get("address").isUnknown() || owner.get("port").isUnknown()) {
      return new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    }
    return new InetSocketAddress(
        owner.get("address").or(InetAddress.getLoopbackAddress(), ConfigFile::host),
        owner.get("port").integer(defaultPort, 0, MAX_PORT));
  }

  private static InetAddress host(String text) {
    // Java would read 5683 as 0.0.22.51, and 0 as every interface.
    if (text.matches("\\d*(\\.\\d*){0,2}")) {
      throw new InvalidInputException(Text.quote(text) + " is not an address such as 127.0.0.1.");
    }
    try {
      return InetAddress.getAllByName(text)[0];
    } catch (UnknownHostException e) {
      throw new InvalidInputException(
          Text.quote(text) + " is not an address. The port has a line of its own.", e);
    }
  }

  private DefinedPolicy policy(Setting setting) {
    if (!setting.or(false, DefinedPolicy::isFileName)) {
      return setting.or(DefinedPolicy.named("default"), DefinedPolicy::named);
    }
    onFile.accept(setting.path());
    return setting.as(text -> DefinedPolicy.load(setting.path()));
  }

  private AccessRules rules(Setting rules) {
    rules.allowKeys("file", "zone", "holidays", "working-days");
    ZoneId zone = rules.get("zone").or(ZoneId.systemDefault(), ZoneId::of);
    Setting file = rules.get("file");
    if (file.isPresent()) {
      onFile.accept(file.path());
    }
    AccessRules loaded =
        file.or(AccessRules.defaults(zone), text -> AccessRules.load(file.path(), zone));
    List<LocalDate> holidays = rules.get("holidays").listOf(ConfigFile::date);
    List<LocalDate> workingDays = rules.get("working-days").listOf(ConfigFile::date);
    try {
      return loaded.withHolidays(holidays).withWorkingDays(workingDays);
    } catch (InvalidInputException e) {
      throw rules.error(String.valueOf(e.getMessage()));
    }
  }

  private static LocalDate date(String text) {
    try {
      return LocalDate.parse(text);
    } catch (DateTimeParseException e) {
      throw new InvalidInputException(Text.quote(text) + " is not a date such as 2026-12-25.", e);
    }
  }

  private static Path profile(Setting setting) {
    setting.as(text -> Profile.load(setting.path()));
    return setting.path();
  }

  private static Path readable(Setting setting) {
    setting.as(text -> TextFiles.read(setting.path()));
    return setting.path();
  }

  private static int rate(Setting setting, int fallback) {
    return setting.or(false, "unlimited"::equalsIgnoreCase)
        ? 0
        : setting.integer(fallback, 1, MAX_RATE);
  }
}
