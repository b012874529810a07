package org.ubipri.prisec.gateway;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import org.eclipse.californium.core.CoapServer;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.gateway.activity.Recorder;
import org.ubipri.prisec.gateway.audit.AuditPruner;
import org.ubipri.prisec.gateway.common.PeriodicTasks;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.live.LiveConfig;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.context.Expiries;
import org.ubipri.prisec.gateway.counters.Takeover;
import org.ubipri.prisec.gateway.devices.cache.DeviceCache;
import org.ubipri.prisec.gateway.health.Health;
import org.ubipri.prisec.gateway.http.AdminApi;
import org.ubipri.prisec.gateway.listeners.Listeners;
import org.ubipri.prisec.gateway.listeners.RateLimits;
import org.ubipri.prisec.gateway.listeners.Router;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.policy.Policy;

/** Joins the gateway's parts, and gives the starter those that its CoAP protection asks for. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@Import(AdminApi.class)
class GatewayBeans {
  /** A change by another process takes effect within this, and the time to read it. */
  private static final Duration SYNC_PERIOD = Duration.ofMillis(100);

  private final Store store;
  private final DeviceCache mirror;
  private final LiveConfig config;
  private final GatewayConfig.Startup startup;

  GatewayBeans(Store store, DeviceCache mirror, LiveConfig config, GatewayConfig.Startup startup) {
    this.store = store;
    this.mirror = mirror;
    this.config = config;
    this.startup = startup;
  }

  @Bean
  Policy policy() {
    return config.get().policy();
  }

  @Bean
  DeviceAccess access() {
    return new DeviceAccess(
        mirror, config, new Expiries(store, InstantSource.system(), mirror::sync));
  }

  @Bean
  RateLimits rateLimits() {
    RateLimits limits = new RateLimits();
    config.follow(settings -> limits.use(settings.rates()));
    return limits;
  }

  @Bean
  Recorder recorder() {
    return new Recorder(store);
  }

  @Bean
  Router router(DeviceAccess fleet, Recorder recorder, MeterRegistry meters) {
    Router router = new Router(store, fleet, recorder, meters, startup.maxBodyBytes());
    config.follow(router::use);
    Gauge.builder("prisec.gateway.devices", mirror::size).register(meters);
    Gauge.builder("prisec.gateway.devices.in.memory", mirror::inMemory).register(meters);
    Gauge.builder("prisec.gateway.forwarding", router::underWay).register(meters);
    Gauge.builder("prisec.gateway.settings.problem", () -> config.problem().isPresent() ? 1 : 0)
        .register(meters);
    Gauge.builder("prisec.gateway.ubipri.problem", () -> router.ubipriProblem().isPresent() ? 1 : 0)
        .register(meters);
    return router;
  }

  @Bean
  Listeners listeners(PrisecServer protection, Router router) {
    config.follow(settings -> protection.setPolicy(settings.policy()));
    return new Listeners(startup, protection, router);
  }

  /** With this bean, the starter makes no server of its own. */
  @Bean(destroyMethod = "destroy")
  CoapServer coapServer(Listeners listeners) {
    return listeners.server();
  }

  @Bean
  PeriodicTasks chores(Recorder recorder, Router router, DeviceAccess fleet) {
    PeriodicTasks chores = new PeriodicTasks();
    chores.every(SYNC_PERIOD, "Following the database", mirror::sync);
    chores.every(Duration.ofMillis(250), "Reserving sequence numbers", mirror::reserveAhead);
    chores.every(Duration.ofMillis(250), "Following the settings", config::poll);
    chores.every(Duration.ofSeconds(2), "Counting the devices", mirror::count);
    chores.every(Duration.ofSeconds(1), "Opening new secrets", mirror::openSecrets);
    chores.every(Duration.ofSeconds(1), "Writing location reports", mirror.moves()::retry);
    chores.every(Duration.ofSeconds(1), "Writing expiries", fleet.expiries()::write);
    chores.every(Duration.ofSeconds(1), "Ending observations", router::tick);
    chores.every(Duration.ofSeconds(2), "Writing the audit log", recorder::flush);
    chores.every(Duration.ofSeconds(1), "Recording what has ended", store.endings()::follow);
    Runnable check =
        () -> {
          store.home().requirePresent();
          Takeover.requireSomeoneToServe(store);
        };
    chores.run("Serving", check);
    chores.every(Duration.ofSeconds(1), "Serving", check);
    AuditPruner pruner = new AuditPruner(store.audit(), InstantSource.system());
    Runnable prune = () -> pruner.prune(config.get().audit());
    chores.run("Pruning the audit log", prune);
    chores.every(Duration.ofMinutes(5), "Pruning the audit log", prune);
    store
        .sharedContexts()
        .ifPresent(
            it -> {
              chores.every(Duration.ofHours(1), "Pruning old contexts", it::prune);
              chores.every(Duration.ofHours(1), "Pruning old tenures", it.tenures()::prune);
            });
    return chores;
  }

  @Bean
  Health roster(PeriodicTasks chores, Recorder recorder, Listeners listeners, Router router) {
    Health roster =
        new Health(
            store,
            mirror,
            config,
            chores,
            recorder.traffic(),
            () -> listeners.isRunning() ? listeners.addresses() : List.of(),
            router::ubipriProblem);
    chores.every(Duration.ofSeconds(1), "Reporting to the fleet", roster::report);
    return roster;
  }
}
