package org.ubipri.prisec.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.web.server.PortInUseException;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.web.context.support.StandardServletEnvironment;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.common.Addresses;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.config.ConfigFile;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.SettingsFiles;
import org.ubipri.prisec.gateway.config.live.LiveConfig;
import org.ubipri.prisec.gateway.devices.cache.DeviceCache;
import org.ubipri.prisec.gateway.listeners.Listeners;
import org.ubipri.prisec.gateway.operators.Tokens;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.internal.io.PrivateFiles;

/** A running gateway. */
public final class Gateway implements AutoCloseable {
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();
  private final List<String> coapAddresses = new ArrayList<>();
  private String adminAddress = "";

  private Gateway() {}

  /**
   * Starts a gateway, and on the first start writes its settings, keys and admin token.
   *
   * @param config the settings, by default those in {@code home}
   * @param coapPort replaces the first listener's, and {@code httpPort} the admin API's
   */
  public static Gateway start(
      GatewayHome home,
      @Nullable Path config,
      @Nullable Integer coapPort,
      @Nullable Integer httpPort) {
    Gateway gateway = new Gateway();
    try {
      gateway.open(home, config, coapPort, httpPort);
      return gateway;
    } catch (RuntimeException e) {
      gateway.close();
      throw plain(e);
    }
  }

  private void open(
      GatewayHome home,
      @Nullable Path config,
      @Nullable Integer coapPort,
      @Nullable Integer httpPort) {
    parts.push(home.lock());
    if (config == null && !Files.exists(home.config())) {
      PrivateFiles.create(home.config(), ConfigFile.template().getBytes(UTF_8));
    }
    Path file = config != null ? config : home.config();
    SettingsFiles files = new SettingsFiles(file);
    Store store = Store.openToServe(home, files.first().startup().database());
    parts.push(store);
    store.beginToServe();
    store.sharedContexts().ifPresent(shared -> parts.push(shared.membership()::leave));
    LiveConfig settings = new LiveConfig(files, store);
    GatewayConfig.Startup startup = settings.get().startup().withPorts(coapPort, httpPort);
    new Tokens(store).createFirst();
    DeviceCache mirror = new DeviceCache(store);
    parts.push(mirror);
    mirror.onPolicyChange(settings::followPolicy);
    settings.follow(it -> mirror.lease().setTerm(it.grace()));
    mirror.sync();

    SpringApplication application = new SpringApplication(GatewayBeans.class);
    application.setEnvironment(environmentOf(home, startup));
    application.setRegisterShutdownHook(false);
    application.addInitializers(
        (GenericApplicationContext context) -> {
          // As singletons, which Spring does not close: they outlive it.
          for (Object part : List.of(store, settings, startup, mirror)) {
            context.getBeanFactory().registerSingleton(part.getClass().getName(), part);
          }
        });
    ConfigurableApplicationContext context = application.run();
    parts.push(store.lastStart()::stopped);
    parts.push(context);

    coapAddresses.addAll(context.getBean(Listeners.class).addresses());
    int port =
        Objects.requireNonNull(((WebServerApplicationContext) context).getWebServer()).getPort();
    adminAddress =
        (startup.admin().tls() == null ? "http://" : "https://")
            + Addresses.textOf(new InetSocketAddress(startup.admin().address().getAddress(), port));
    store.lastStart().started(file, coapAddresses);
  }

  /** Without the process's variables or a stray application.properties, so one file decides all. */
  private static StandardServletEnvironment environmentOf(
      GatewayHome home, GatewayConfig.Startup startup) {
    Map<String, Object> values = new HashMap<>();
    values.put("spring.config.location", "classpath:/org/ubipri/prisec/gateway/spring.properties");
    values.put("prisec.home", home.root().toString());
    for (int i = 0; i < startup.profiles().size(); i++) {
      values.put("prisec.known-profiles[" + i + "]", startup.profiles().get(i).toString());
    }
    values.put("server.address", startup.admin().address().getAddress().getHostAddress());
    values.put("server.port", startup.admin().address().getPort());
    GatewayConfig.Tls tls = startup.admin().tls();
    if (tls != null) {
      values.put("server.ssl.bundle", "admin");
      values.put("spring.ssl.bundle.pem.admin.keystore.certificate", "file:" + tls.certificate());
      values.put("spring.ssl.bundle.pem.admin.keystore.private-key", "file:" + tls.key());
      values.put("spring.ssl.bundle.pem.admin.keystore.verify-keys", true);
      values.put("spring.ssl.bundle.pem.admin.reload-on-update", true);
    }
    return new StandardServletEnvironment() {
      @Override
      protected void customizePropertySources(MutablePropertySources sources) {
        sources.addFirst(new MapPropertySource("gateway", values));
      }
    };
  }

  /** Finds the cause that an operator can act on, among Spring's wrappers. */
  private static RuntimeException plain(RuntimeException thrown) {
    Throwable last = thrown;
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      if (cause instanceof PrisecException known) {
        return known;
      } else if (cause instanceof PortInUseException busy) {
        return new UnavailableException(
            "Cannot listen for the admin API: port " + busy.getPort() + " is in use.", thrown);
      }
      last = cause;
    }
    return new UnavailableException("The gateway cannot start: " + last.getMessage(), thrown);
  }

  public List<String> coapAddresses() {
    return List.copyOf(coapAddresses);
  }

  public String adminAddress() {
    return adminAddress;
  }

  /** Refuses new requests, waits for those under way, and writes what is left of the audit log. */
  @Override
  public synchronized void close() {
    while (!parts.isEmpty()) {
      try {
        parts.pop().close();
      } catch (Exception e) {
        LoggerFactory.getLogger(Gateway.class).warn("While stopping: {}", e.getMessage());
      }
    }
  }
}
