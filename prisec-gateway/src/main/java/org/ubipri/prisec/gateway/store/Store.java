package org.ubipri.prisec.gateway.store;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.activity.ActivityTable;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.commands.CommandTable;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.common.LastStart;
import org.ubipri.prisec.gateway.config.PostgresAddress;
import org.ubipri.prisec.gateway.config.live.Policies;
import org.ubipri.prisec.gateway.config.live.PolicyTable;
import org.ubipri.prisec.gateway.context.standing.RoleTable;
import org.ubipri.prisec.gateway.counters.Counters;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.database.Engine;
import org.ubipri.prisec.gateway.database.Postgres;
import org.ubipri.prisec.gateway.devices.DeviceTable;
import org.ubipri.prisec.gateway.devices.SealedSecrets;
import org.ubipri.prisec.gateway.endings.Endings;
import org.ubipri.prisec.gateway.inbox.InboxTable;
import org.ubipri.prisec.gateway.keys.KeyRotation;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.gateway.operators.TokenTable;
import org.ubipri.prisec.gateway.queue.SealedMessages;
import org.ubipri.prisec.gateway.replicas.Deployment;
import org.ubipri.prisec.gateway.replicas.ReplicaSet;
import org.ubipri.prisec.gateway.replicas.SoleGateway;

/**
 * Every feature's tables in one database. Commands open it too, whether or not the gateway runs.
 */
public record Store(
    GatewayHome home,
    Database database,
    Changes changes,
    Endings endings,
    AuditTable audit,
    DeviceTable devices,
    Keys keys,
    Deployment deployment)
    implements AutoCloseable {
  /** For a command: opens the database that the gateway's settings name. */
  public static Store open(GatewayHome home) {
    return open(home, DatabaseChoice.of(home).engine(Postgres.LONG_PAUSE));
  }

  /** For a gateway that starts with these settings. */
  public static Store openToServe(GatewayHome home, @Nullable PostgresAddress address) {
    return open(home, new DatabaseChoice(home, address).engine(Postgres.REPLICAS_PAUSE));
  }

  public static Store open(GatewayHome home, Engine engine) {
    Database database = Database.open(engine);
    Changes changes = new Changes(database);
    Endings endings = new Endings(database, changes, home);
    AuditTable audit = new AuditTable(database);
    DeviceTable devices = new DeviceTable(database, changes, endings);
    Deployment deployment =
        engine instanceof Postgres
            ? new ReplicaSet(home, database, devices, audit)
            : new SoleGateway(home, database, devices, audit);
    Keys keys = new Keys(home.keys(), deployment.keyAgreement(), devices::hasAny);
    return new Store(home, database, changes, endings, audit, devices, keys, deployment);
  }

  public Counters counters() {
    return deployment.counters();
  }

  public RoleTable roles() {
    return new RoleTable(database, changes);
  }

  public InboxTable inbox() {
    return new InboxTable(database, changes, keys);
  }

  public CommandTable commands() {
    return new CommandTable(database, changes, endings, keys);
  }

  public TokenTable tokens() {
    return new TokenTable(database, changes, endings);
  }

  public ActivityTable activity() {
    return new ActivityTable(database);
  }

  public LastStart lastStart() {
    return new LastStart(home);
  }

  public Policies policies() {
    return new Policies(
        database,
        new PolicyTable(database, changes),
        audit,
        lastStart(),
        deployment.policyFileRule());
  }

  public KeyRotation keyRotation() {
    return new KeyRotation(
        database,
        audit,
        keys,
        List.of(
            new SealedSecrets(database, devices),
            inbox(),
            commands().sealed(),
            new SealedMessages(database)));
  }

  /** Fails if the keys are not those of this database. */
  public void requireKeys() {
    new SealedSecrets(database, devices).requireOpenedBy(keys);
  }

  @Override
  public void close() {
    database.close();
  }
}
