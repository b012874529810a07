package org.ubipri.prisec.gateway.store;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.activity.ActivityTable;
import org.ubipri.prisec.gateway.activity.LastContactTable;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.backup.Drafts;
import org.ubipri.prisec.gateway.backup.LostChanges;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.common.LastStart;
import org.ubipri.prisec.gateway.config.PostgresAddress;
import org.ubipri.prisec.gateway.config.live.PolicyTable;
import org.ubipri.prisec.gateway.context.standing.RoleTable;
import org.ubipri.prisec.gateway.counters.Counters;
import org.ubipri.prisec.gateway.counters.SoleCounters;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.database.Engine;
import org.ubipri.prisec.gateway.database.Postgres;
import org.ubipri.prisec.gateway.devices.DeviceTable;
import org.ubipri.prisec.gateway.endings.Endings;
import org.ubipri.prisec.gateway.inbox.InboxTable;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.gateway.operators.SessionTable;
import org.ubipri.prisec.gateway.operators.TokenTable;
import org.ubipri.prisec.gateway.replicas.Membership;
import org.ubipri.prisec.gateway.replicas.Replica;
import org.ubipri.prisec.gateway.replicas.ReplicaTable;
import org.ubipri.prisec.gateway.replicas.SharedContexts;

/** All that a gateway keeps. The command line opens it too, whether or not the gateway runs. */
public record Store(
    GatewayHome home,
    Database database,
    Changes changes,
    Endings endings,
    DeviceTable devices,
    RoleTable roles,
    InboxTable inbox,
    ActivityTable activity,
    AuditTable audit,
    TokenTable tokens,
    PolicyTable policy,
    Counters counters)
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
    DeviceTable devices = new DeviceTable(database, changes, endings);
    AuditTable audit = new AuditTable(database);
    return new Store(
        home,
        database,
        changes,
        endings,
        devices,
        new RoleTable(database, changes),
        new InboxTable(database, changes),
        new ActivityTable(database),
        audit,
        new TokenTable(database, changes, endings),
        new PolicyTable(database, changes),
        engine instanceof Postgres
            ? new SharedContexts(
                database, new Membership(database, new ReplicaTable(database), audit, home))
            : new SoleCounters(database, devices, audit, home.marks()));
  }

  /** Readies it for a gateway that starts, and that holds the home's lock. */
  public void beginToServe() {
    keys().require();
    counters.begin();
    LostChanges.repeatAtStart(this);
    keys().finishRotation();
    Drafts.sweep(home.folder());
  }

  /** Whether it is a fleet's, in PostgreSQL. */
  public boolean isShared() {
    return sharedContexts().isPresent();
  }

  public Optional<SharedContexts> sharedContexts() {
    return counters instanceof SharedContexts shared ? Optional.of(shared) : Optional.empty();
  }

  /** Empty unless it is shared. */
  public List<Replica> replicas() {
    return isShared() ? new ReplicaTable(database).list() : List.of();
  }

  public LastStart lastStart() {
    return new LastStart(home, this::replicas);
  }

  public SessionTable sessions() {
    return new SessionTable(database);
  }

  public LastContactTable approaches() {
    return new LastContactTable(database);
  }

  public Keys keys() {
    return new Keys(this);
  }

  /**
   * The keys as they are now. Call it inside the transaction whose secrets it is for, so that a
   * rotation cannot come in between.
   */
  public Vault vault() {
    return keys().vault();
  }

  @Override
  public void close() {
    database.close();
  }
}
