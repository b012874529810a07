package org.ubipri.prisec.gateway.health;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.security.SecurityRequirements;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.live.LiveConfig;
import org.ubipri.prisec.gateway.devices.cache.DeviceCache;
import org.ubipri.prisec.gateway.http.AdminApi;
import org.ubipri.prisec.gateway.listeners.Listeners;
import org.ubipri.prisec.gateway.operators.TokenFilter;

@RestController
@Tag(name = "Operations")
public record HealthRoutes(
    Health health, LiveConfig config, DeviceCache devices, Listeners listeners) {
  record Liveness(String status) {}

  /** {@code warnings} need a look, but devices are served. */
  record Readiness(
      String status,
      String policy,
      int devices,
      List<String> listeners,
      List<String> routes,
      List<String> warnings) {}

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
    List<String> failures = health.failures();
    if (!failures.isEmpty()) {
      throw new UnavailableException(String.join(" ", failures));
    }
    return status();
  }

  @Operation(summary = "Read the settings again now. A bad file leaves the earlier ones in force")
  @PostMapping(AdminApi.BASE + "/reload")
  Readiness reload(@RequestAttribute String actor) {
    config.reload(actor);
    return status();
  }

  private Readiness status() {
    GatewayConfig settings = config.get();
    return new Readiness(
        listeners.isRunning() ? "UP" : "DOWN",
        settings.policy().name(),
        devices.size(),
        listeners.addresses(),
        settings.routes().stream().map(GatewayConfig.Route::name).toList(),
        health.warnings());
  }
}
