package org.ubipri.prisec.gateway.http;

import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.web.context.support.StandardServletEnvironment;
import org.ubipri.prisec.gateway.common.Addresses;
import org.ubipri.prisec.gateway.config.GatewayConfig;

/** Serves the admin API. It is the only part of the gateway that Spring runs. */
public final class AdminServer implements AutoCloseable {
  private final GatewayConfig.Admin settings;
  private final CompletableFuture<List<Object>> parts = new CompletableFuture<>();
  private final CompletableFuture<ConfigurableApplicationContext> context;

  /**
   * Begins to start, on another thread, since that takes as long as the rest of the gateway. It
   * opens no port before {@link #serve}.
   */
  public AdminServer(GatewayConfig.Admin settings) {
    this.settings = settings;
    // SLF4J complains if one thread logs while another sets it up.
    LoggerFactory.getILoggerFactory();
    this.context =
        CompletableFuture.supplyAsync(this::run, task -> new Thread(task, "admin-start").start());
  }

  private ConfigurableApplicationContext run() {
    SpringApplication application = new SpringApplication(AdminApi.class, MetricsRoutes.class);
    application.setEnvironment(environmentOf(settings));
    application.setRegisterShutdownHook(false);
    // Spring calls it once it has read its configuration, and before it makes the server.
    BeanFactoryPostProcessor addParts =
        beans -> parts.join().forEach(it -> beans.registerSingleton(it.getClass().getName(), it));
    application.addInitializers(it -> it.addBeanFactoryPostProcessor(addParts));
    return application.run();
  }

  /**
   * Finishes the start, and returns the address.
   *
   * @param features their routes and filters, and the registry that Prometheus reads
   */
  public String serve(List<Object> features) {
    parts.complete(features);
    int port =
        Objects.requireNonNull(((WebServerApplicationContext) context.join()).getWebServer())
            .getPort();
    return (settings.tls() == null ? "http://" : "https://")
        + Addresses.textOf(new InetSocketAddress(settings.address().getAddress(), port));
  }

  /** Without the process's variables or a stray application.properties, so one file decides all. */
  private static StandardServletEnvironment environmentOf(GatewayConfig.Admin admin) {
    Map<String, Object> values = new HashMap<>();
    values.put("spring.config.location", "classpath:/org/ubipri/prisec/gateway/spring.properties");

    values.put("server.address", admin.address().getAddress().getHostAddress());
    values.put("server.port", admin.address().getPort());
    GatewayConfig.Tls tls = admin.tls();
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

  @Override
  public void close() {
    parts.cancel(false);
    // A start that failed has closed itself.
    if (context.handle((started, failure) -> failure == null).join()) {
      context.join().close();
    }
  }
}
