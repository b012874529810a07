package org.ubipri.prisec.gateway.config;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessRules;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.profile.Profile;

/** The gateway's settings, checked and with the files that they name loaded. */
public record GatewayConfig(
    Startup startup,
    DefinedPolicy definedPolicy,
    AccessRules rules,
    boolean echo,
    List<Route> routes,
    @Nullable Ubipri ubipri,
    @Nullable CommandSource commands,
    Rates rates,
    Retention audit,
    Duration grace) {
  /** How long devices are served without the database. */
  public static final Duration DEFAULT_GRACE = Duration.ofMinutes(5);

  public Policy policy() {
    return definedPolicy.policy();
  }

  public GatewayConfig with(DefinedPolicy other) {
    return new GatewayConfig(
        startup, other, rules, echo, routes, ubipri, commands, rates, audit, grace);
  }

  /** What takes effect only when the gateway starts. */
  public record Startup(
      List<Listener> listeners,
      Admin admin,
      List<Path> profiles,
      int maxBodyBytes,
      @Nullable String name,
      @Nullable PostgresAddress database) {
    /** Applies the command line's ports: to the first listener, and to the admin API. */
    public Startup withPorts(@Nullable Integer coapPort, @Nullable Integer httpPort) {
      List<Listener> changed = new ArrayList<>(listeners);
      Listener first = listeners.get(0);
      changed.set(
          0, new Listener(at(first.address(), coapPort), first.protocol(), first.environment()));
      return new Startup(
          changed,
          new Admin(at(admin.address(), httpPort), admin.tls()),
          profiles,
          maxBodyBytes,
          name,
          database);
    }

    public List<Profile> knownProfiles() {
      return profiles.stream().map(Profile::load).toList();
    }

    private static InetSocketAddress at(InetSocketAddress address, @Nullable Integer port) {
      return port == null ? address : new InetSocketAddress(address.getAddress(), port);
    }
  }

  public record Listener(
      InetSocketAddress address, Protocol protocol, @Nullable Environment environment) {}

  /** How a listener's devices protect their messages. */
  public enum Protocol {
    OSCORE(5683),
    DTLS(5684);

    final int defaultPort;

    Protocol(int defaultPort) {
      this.defaultPort = defaultPort;
    }
  }

  public record Admin(InetSocketAddress address, @Nullable Tls tls) {}

  public record Tls(Path certificate, Path key) {}

  /** Datagrams a second, or 0 for no limit. */
  public record Rates(int device, int address, int errors) {}

  public record Retention(Duration age, int maxEvents) {}

  /** With neither devices nor groups, it is open to every device. */
  public record Route(
      List<String> path,
      Set<Code> methods,
      Set<String> devices,
      Set<String> groups,
      Upstream upstream,
      @Nullable Queue queue) {

    /** Whether a request is stored and answered at once, and delivered later. */
    public boolean queues(Code method) {
      return queue != null && (method == Code.POST || method == Code.PUT);
    }

    public String name() {
      return "/" + String.join("/", path);
    }

    public boolean admits(String device, List<String> itsGroups) {
      return (devices.isEmpty() && groups.isEmpty())
          || devices.contains(device)
          || !Collections.disjoint(groups, itsGroups);
    }
  }

  /** How long a route's messages may wait, and how much room they may take together. */
  public record Queue(Duration maxAge, long maxBytes) {
    public static final Queue DEFAULT = new Queue(Duration.ofHours(24), 1L << 30);
  }

  /** The topic that commands come from. Without a {@code ttl}, they have the usual one. */
  public record CommandSource(Upstream.Mqtt topic, @Nullable Duration ttl) {}

  /** The route for location reports. {@code accounts} are by owner. */
  public record Ubipri(
      Upstream.Http upstream,
      boolean trusted,
      Map<String, UbipriAccount> accounts,
      @Nullable UbipriAccount others) {
    public @Nullable UbipriAccount accountOf(@Nullable String owner) {
      return owner != null && accounts.containsKey(owner) ? accounts.get(owner) : others;
    }

    @Override
    public String toString() {
      return "UbiPri at " + upstream;
    }
  }
}
