package org.ubipri.prisec.gateway.http;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.web.context.support.StandardServletEnvironment;
import org.ubipri.prisec.gateway.common.Addresses;
import org.ubipri.prisec.gateway.config.GatewayConfig;

/** Serves the admin API. It is the only part of the gateway that Spring runs. */
public final class AdminServer implements AutoCloseable {
  private final GatewayConfig.Admin settings;
  private final ConfigurableApplicationContext context;

  /**
   * Starts it.
   *
   * @param parts the features' routes and filters
   * @param meters the gateway's own, which Prometheus reads along with Spring's and the JVM's
   */
  public AdminServer(
      GatewayConfig.Admin settings, List<Object> parts, PrometheusMeterRegistry meters) {
    SpringApplication application = new SpringApplication(AdminApi.class, MetricsRoutes.class);
    application.setEnvironment(environmentOf(settings));
    application.setRegisterShutdownHook(false);
    application.addInitializers(
        (GenericApplicationContext it) ->
            Stream.concat(parts.stream(), Stream.of(meters.getPrometheusRegistry()))
                .forEach(
                    part ->
                        it.getBeanFactory().registerSingleton(part.getClass().getName(), part)));
    this.settings = settings;
    this.context = application.run();
  }

  public String address() {
    int port =
        Objects.requireNonNull(((WebServerApplicationContext) context).getWebServer()).getPort();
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
    context.close();
  }
}
