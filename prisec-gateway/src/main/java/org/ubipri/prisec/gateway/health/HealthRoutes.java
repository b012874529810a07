package org.ubipri.prisec.gateway.health;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.security.SecurityRequirements;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.http.AdminApi;
import org.ubipri.prisec.gateway.http.Page;
import org.ubipri.prisec.gateway.http.Services;
import org.ubipri.prisec.gateway.listeners.Listeners;
import org.ubipri.prisec.gateway.operators.TokenFilter;

@RestController
@Tag(name = "Operations")
public final class HealthRoutes {
  record Liveness(String status) {}

  /** {@code warnings} need a look, but devices are served. */
  record Readiness(
      String status,
      String policy,
      int devices,
      List<String> listeners,
      List<String> routes,
      List<String> warnings) {}

  private final Services services;
  private final Listeners listeners;
  private final Health roster;
  private final PrometheusMeterRegistry meters;

  HealthRoutes(
      Services services, Listeners listeners, Health roster, PrometheusMeterRegistry meters) {
    this.services = services;
    this.listeners = listeners;
    this.roster = roster;
    this.meters = meters;
  }

  @Operation(summary = "Whether the process answers. It needs no token")
  @SecurityRequirements
  @GetMapping(TokenFilter.LIVENESS)
  Liveness live() {
    return new Liveness("UP");
  }

  @Operation(
      summary =
          "Whether devices are served, and the database works. If not, a 503 problem says why")
  @GetMapping("/health/ready")
  Readiness ready() {
    List<String> failures = roster.failures();
    if (!failures.isEmpty()) {
      throw new UnavailableException(String.join(" ", failures));
    }
    return status();
  }

  @Operation(summary = "Prometheus metrics")
  @GetMapping(path = "/metrics", produces = "text/plain;version=0.0.4;charset=utf-8")
  String metrics() {
    return meters.scrape();
  }

  @Operation(summary = "Read the settings again now. A bad file leaves the earlier ones in force")
  @PostMapping(AdminApi.BASE + "/reload")
  Readiness reload(@RequestAttribute String actor) {
    services.config().reload(actor);
    return status();
  }

  @Operation(
      summary = "List the audit log, newest first. The kinds are admin, decision and refusal")
  @GetMapping(AdminApi.BASE + "/audit")
  Page<AuditEvent> listAudit(
      @RequestParam(required = false) @Nullable String device,
      @RequestParam(required = false) @Nullable String kind,
      @RequestParam(required = false) @Nullable Long after,
      @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {
    AuditEvent.Kind wanted = kind == null ? null : AuditEvent.Kind.parse(kind);
    long before = after == null ? Long.MAX_VALUE : after;
    return Page.of(
        limit,
        count -> services.store().audit().page(device, wanted, before, count),
        it -> Long.toString(it.id()));
  }

  private Readiness status() {
    GatewayConfig config = services.config().get();
    return new Readiness(
        listeners.isRunning() ? "UP" : "DOWN",
        config.policy().name(),
        services.mirror().size(),
        listeners.addresses(),
        config.routes().stream().map(GatewayConfig.Route::name).toList(),
        roster.warnings());
  }
}
