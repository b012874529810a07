package org.ubipri.prisec.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.boot.web.server.PortInUseException;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.activity.Recorder;
import org.ubipri.prisec.gateway.audit.AuditPruner;
import org.ubipri.prisec.gateway.audit.AuditRoutes;
import org.ubipri.prisec.gateway.backup.DatabaseRecovery;
import org.ubipri.prisec.gateway.commands.CommandDelivery;
import org.ubipri.prisec.gateway.commands.CommandRoutes;
import org.ubipri.prisec.gateway.commands.mqtt.CommandIntake;
import org.ubipri.prisec.gateway.commands.mqtt.MqttCommands;
import org.ubipri.prisec.gateway.commands.mqtt.TurnTable;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.common.PeriodicTasks;
import org.ubipri.prisec.gateway.config.ConfigFile;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.SettingsFiles;
import org.ubipri.prisec.gateway.config.live.LiveConfig;
import org.ubipri.prisec.gateway.config.live.PolicyRoutes;
import org.ubipri.prisec.gateway.console.ConsoleFiles;
import org.ubipri.prisec.gateway.context.ContextRoutes;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.context.Expiries;
import org.ubipri.prisec.gateway.context.OwnReports;
import org.ubipri.prisec.gateway.counters.BaseContextStore;
import org.ubipri.prisec.gateway.counters.Takeover;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.devices.DeviceRoutes;
import org.ubipri.prisec.gateway.devices.cache.DeviceCache;
import org.ubipri.prisec.gateway.devices.export.ExportRoutes;
import org.ubipri.prisec.gateway.devices.sheet.SheetRoutes;
import org.ubipri.prisec.gateway.diagnosis.Diagnoses;
import org.ubipri.prisec.gateway.diagnosis.DiagnosisRoutes;
import org.ubipri.prisec.gateway.forwarding.Dispatch;
import org.ubipri.prisec.gateway.forwarding.downloads.Downloads;
import org.ubipri.prisec.gateway.health.Health;
import org.ubipri.prisec.gateway.health.HealthRoutes;
import org.ubipri.prisec.gateway.health.ProcessMeters;
import org.ubipri.prisec.gateway.health.ReplicaRoutes;
import org.ubipri.prisec.gateway.http.AdminServer;
import org.ubipri.prisec.gateway.inbox.InboxHandler;
import org.ubipri.prisec.gateway.inbox.InboxRoutes;
import org.ubipri.prisec.gateway.listeners.Listeners;
import org.ubipri.prisec.gateway.listeners.RateLimits;
import org.ubipri.prisec.gateway.listeners.RouteTable;
import org.ubipri.prisec.gateway.listeners.Router;
import org.ubipri.prisec.gateway.listeners.dtls.EnrolledKeys;
import org.ubipri.prisec.gateway.operators.RequestLimit;
import org.ubipri.prisec.gateway.operators.SessionRoutes;
import org.ubipri.prisec.gateway.operators.Sessions;
import org.ubipri.prisec.gateway.operators.TokenCache;
import org.ubipri.prisec.gateway.operators.TokenFilter;
import org.ubipri.prisec.gateway.queue.QueueRoutes;
import org.ubipri.prisec.gateway.queue.Queues;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.gateway.ubipri.UbipriTokens;
import org.ubipri.prisec.internal.io.PrivateFiles;

/** A running gateway, and the one place that joins its parts. */
public final class Gateway implements AutoCloseable {
  /** A change by another process takes effect within this, and the time to read it. */
  private static final Duration SYNC_PERIOD = Duration.ofMillis(100);

  private static final Duration SECOND = Duration.ofSeconds(1);

  /** In the order in which they stop. */
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  private final PrometheusMeterRegistry meters =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final PeriodicTasks tasks = new PeriodicTasks();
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
    GatewayConfig.Startup startup = files.first().startup().withPorts(coapPort, httpPort);
    AdminServer adminServer = keep(new AdminServer(startup.admin()));
    Store store = keep(Store.openToServe(home, startup.database()));
    DatabaseRecovery.atStart(store);
    parts.push(store.deployment()::leave);

    ChangeFeed feed =
        new ChangeFeed(store.database(), store.changes(), store.deployment()::isExpelled);
    LiveConfig settings = new LiveConfig(files, store.policies());
    feed.after(Changes.Kind.POLICY, settings::followPolicy);
    settings.follow(it -> feed.lease().setTerm(it.grace()));

    Administration admin = new Administration(store, settings::get);
    admin.tokens().createFirst(home.adminToken());

    Downloads downloads = keep(new Downloads(home.folder(), System::nanoTime));
    tasks.every(SECOND, "Ending downloads", downloads::tick);
    DevicePath path = serveDevices(store, admin, feed, settings, startup, downloads);
    MqttCommands mqttCommands = mqttCommands(store, admin, path.dispatch());
    Health health =
        new Health(
            store,
            feed,
            settings,
            tasks,
            path.recorder().traffic(),
            path.listeners(),
            mqttCommands);
    List<Object> routes = adminRoutes(store, admin, path, health);
    feed.sync();
    schedule(store, path, health);
    parts.push(store.lastStart()::stopped);
    keep(new ProcessMeters(meters));
    // Kept again, since from here on it must stop before what it serves.
    adminAddress = keep(adminServer).serve(routes);
    path.listeners().start();
    parts.push(path.listeners()::stop);
    parts.push(path.queues()::stopDelivering);
    coapAddresses.addAll(path.listeners().addresses());
    settings.follow(it -> mqttCommands.use(it.commands()));
    store.lastStart().started(file, coapAddresses);
  }

  /**
   * What the rest of the gateway needs of the parts that a device's request passes.
   *
   * @param chores starts their periodic tasks
   */
  private record DevicePath(
      Listeners listeners,
      DeviceAccess access,
      Recorder recorder,
      Dispatch dispatch,
      Queues queues,
      Runnable chores) {}

  private DevicePath serveDevices(
      Store store,
      Administration admin,
      ChangeFeed feed,
      LiveConfig settings,
      GatewayConfig.Startup startup,
      Downloads downloads) {
    DeviceCache devices =
        keep(
            new DeviceCache(
                feed,
                store.devices(),
                store.roles(),
                store.keys(),
                DeviceCache.DEFAULT_SPARE_ROOM));
    BaseContextStore contexts =
        keep(BaseContextStore.open(devices, store.counters(), store.deployment().openRuns()));
    DeviceAccess access =
        new DeviceAccess(
            devices,
            feed,
            settings,
            new OwnReports(admin.contexts(), feed::sync),
            new Expiries(store.database(), store.devices(), InstantSource.system(), feed::sync));
    Recorder recorder = keep(new Recorder(store.database(), store.audit(), meters));
    contexts.reportNumbersTo(
        (device, number) -> recorder.verified(device.id(), device.credential().since(), number));

    InboxHandler inbox = new InboxHandler(store.inbox(), feed);
    Dispatch dispatch = keep(new Dispatch(meters, startup.maxBodyBytes(), downloads));
    CommandDelivery commands = keep(new CommandDelivery(admin.commands(), access, meters));
    UbipriTokens ubipriTokens = store.deployment().ubipriTokens(store.keys());
    Queues queues = keep(new Queues(store.database(), store.keys(), feed, dispatch, meters));
    RouteTable routes =
        keep(
            new RouteTable(
                new RouteTable.Openers(access, dispatch, queues, ubipriTokens),
                inbox,
                commands.resource()));

    RateLimits limits = new RateLimits();

    PrisecServer protection =
        PrisecServer.builder(admin.prisec(), contexts, access)
            .listener(recorder.andThen(commands))
            .throttle(limits)
            .copyCheck(routes)
            .build();
    settings.follow(
        it -> {
          limits.use(it.rates());
          routes.use(it);
          protection.setPolicy(it.policy());
        });

    gauge("devices", "Enrolled devices", devices::size);
    gauge("devices.in.memory", "Devices that are in memory", devices::inMemory);
    gauge("forwarding", "Requests that wait for an upstream", routes::underWay);
    gauge("downloads.bytes", "Bytes of the downloads that are kept", downloads::bytes);
    gauge(
        "settings.problem",
        "1 if the settings in force differ from their files",
        () -> settings.problem().isPresent() ? 1 : 0);
    gauge(
        "ubipri.problem",
        "1 if the link to UbiPri fails",
        () -> routes.ubipriProblem().isPresent() ? 1 : 0);
    Listeners listeners =
        keep(
            new Listeners(
                startup,
                protection,
                new Listeners.Doorman(new EnrolledKeys(devices), limits, recorder::failedHandshake),
                new Router(routes, devices, recorder, meters),
                dispatch));
    gauge("dtls.sessions", "DTLS sessions that are open", listeners::dtlsSessions);
    gauge("dtls.handshakes", "DTLS handshakes that are unfinished", listeners::dtlsHandshakes);
    commands.start(protection, listeners.endpoints(), dispatch.timer());

    Runnable chores =
        () -> {
          tasks.every(SECOND.dividedBy(4), "Reserving sequence numbers", contexts::reserveAhead);
          tasks.every(SECOND, "Ending observations", routes::tick);
          queues.schedule(tasks);
          commands.schedule(tasks);
        };
    return new DevicePath(listeners, access, recorder, dispatch, queues, chores);
  }

  private MqttCommands mqttCommands(Store store, Administration admin, Dispatch dispatch) {
    TurnTable session = new TurnTable(store.database(), store.deployment());
    CommandIntake intake = new CommandIntake(session, admin.commands(), store.devices(), meters);
    MqttCommands commands = keep(new MqttCommands(session, intake, admin.commands(), dispatch));
    gauge(
        "mqtt.commands.problem",
        "1 if commands should come from a broker, and cannot",
        () -> commands.problem().isPresent() ? 1 : 0);
    return commands;
  }

  private List<Object> adminRoutes(
      Store store, Administration admin, DevicePath path, Health health) {
    DeviceAccess access = path.access();
    ChangeFeed feed = access.feed();
    Sessions sessions = new Sessions(store.database(), store.audit(), InstantSource.system());
    int maxBodyBytes = admin.config().startup().maxBodyBytes();
    return List.of(
        meters,
        new ConsoleFiles(),
        new RequestLimit(),
        new TokenFilter(new TokenCache(feed, store.tokens()), path.recorder(), sessions),
        new SessionRoutes(sessions),
        new DeviceRoutes(admin.devices(), admin.views(), feed),
        new ExportRoutes(admin.devices(), feed),
        new SheetRoutes(admin.imports(), feed),
        new ContextRoutes(admin.contexts(), admin.views(), feed),
        new InboxRoutes(
            store.database(), store.inbox(), store.devices(), store.audit(), feed, maxBodyBytes),
        new CommandRoutes(admin.commands(), feed),
        new PolicyRoutes(admin.policies(), access.config(), feed),
        new DiagnosisRoutes(new Diagnoses(store, admin.views(), admin::prisec), access),
        new QueueRoutes(admin.backlog()),
        new AuditRoutes(store.audit()),
        new ReplicaRoutes(health),
        new HealthRoutes(health, access.config(), access.devices(), path.listeners()));
  }

  private void schedule(Store store, DevicePath path, Health health) {
    DeviceAccess access = path.access();
    parts.push(tasks);
    tasks.every(SYNC_PERIOD, "Following the database", access.feed()::sync);

    tasks.every(SECOND.dividedBy(4), "Following the settings", access.config()::poll);
    tasks.every(SECOND.multipliedBy(2), "Counting the devices", access.devices()::count);
    tasks.every(SECOND, "Opening new secrets", access.devices()::openSecrets);
    tasks.every(SECOND, "Writing location reports", access.reports()::retry);
    tasks.every(SECOND, "Writing expiries", access.expiries()::write);

    tasks.every(SECOND.multipliedBy(2), "Writing the audit log", path.recorder()::flush);
    tasks.every(SECOND, "Recording what has ended", store.endings()::follow);
    path.chores().run();
    Takeover takeover = new Takeover(store.devices(), store.audit());
    tasks.nowAndEvery(
        SECOND,
        "Serving",
        () -> {
          store.home().requirePresent();
          takeover.requireSomeoneToServe();
        });
    AuditPruner pruner = new AuditPruner(store.audit(), InstantSource.system());
    tasks.nowAndEvery(
        Duration.ofMinutes(5),
        "Pruning the audit log",
        () -> pruner.prune(access.config().get().audit()));
    store.deployment().schedule(tasks, health::self);
  }

  private void gauge(String name, String help, Supplier<Number> value) {
    Gauge.builder("prisec.gateway." + name, value).description(help).register(meters);
  }

  private <T extends AutoCloseable> T keep(T part) {
    parts.push(part);
    return part;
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
