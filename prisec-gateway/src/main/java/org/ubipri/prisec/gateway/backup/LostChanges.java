package org.ubipri.prisec.gateway.backup;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.context.standing.Report;
import org.ubipri.prisec.gateway.context.standing.Whereabouts;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.DeviceEndings;
import org.ubipri.prisec.gateway.devices.Waivers;
import org.ubipri.prisec.gateway.endings.Ending;
import org.ubipri.prisec.gateway.operators.Token;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/** Ends again what a database that has gone back in time would revive. It never grants anything. */
record LostChanges(Store store, String actor) {

  /** For a gateway that starts, since nothing else need show that its database has gone back. */
  static void repeatAtStart(Store store) {
    long count = repeat(store, AuditEvent.GATEWAY);
    if (count > 0) {
      LoggerFactory.getLogger(LostChanges.class)
          .warn(
              "The database had lost {} blocks, rotations, removals or revocations. They are in force again, and the audit log lists them.",
              count);
    }
    store.endings().follow();
  }

  /** Returns how many changes it has made again. */
  static long repeat(Store store, String actor) {
    LostChanges lost = new LostChanges(store, actor);
    AtomicLong count = new AtomicLong();
    store
        .endings()
        .forEachMissing(
            ending -> {
              if (!ending.holds()) {
                lost.noteIfBlocked(ending);
              } else if (lost.repeat(ending)) {
                count.incrementAndGet();
              }
            });
    return count.get();
  }

  /** A block whose lifting was lost holds again, and the record must say so to the next restore. */
  private void noteIfBlocked(Ending lifted) {
    if (deviceOf(lifted).filter(it -> DeviceEndings.blocks(lifted.kind(), it)).isPresent()) {
      store
          .endings()
          .record(List.of(new Ending(lifted.kind(), lifted.name(), lifted.stamp() + 1, true)));
    }
  }

  private Optional<Device> deviceOf(Ending ending) {
    return store
        .devices()
        .find(DeviceEndings.deviceIdIn(ending))
        .filter(it -> DeviceEndings.nameOf(it).equals(ending.name()));
  }

  private boolean repeat(Ending ending) {
    if (ending.kind() == Ending.Kind.TOKEN) {
      return revoke(ending.name());
    } else if (ending.kind() == Ending.Kind.KEY) {
      return false;
    } else if (ending.kind() == Ending.Kind.COMMANDS) {
      store.commands().skipIdsUpTo(ending.stamp());
      cancelCommandsUpTo(ending.stamp());
      return false;
    }
    Optional<Device> device = deviceOf(ending);
    if (device.isEmpty()) {
      return false;
    }
    return switch (ending.kind()) {
      case DEVICE -> hasEndedSecret(device.get(), ending) && remove(device.get());
      case SECRET -> hasEndedSecret(device.get(), ending) && rotate(device.get(), ending);
      case NO_128_BITS, NO_192_BITS, CHALLENGE ->
          !DeviceEndings.blocks(ending.kind(), device.get())
              && withdraw(device.get(), ending.kind());
      default ->
          !DeviceEndings.blocks(ending.kind(), device.get()) && block(device.get(), ending.kind());
    };
  }

  /** Nothing in the copy shows which of its open commands have run since. */
  void cancelCommandsUpTo(long id) {
    long count = store.commands().cancelUpTo(id);
    if (count > 0) {
      store.audit().admin(actor, null, "Cancelled " + count + " commands that may have run");
    }
  }

  private static boolean hasEndedSecret(Device device, Ending ending) {
    return device.credential().since().toEpochMilli() <= ending.stamp();
  }

  private boolean revoke(String hash) {
    Token token = store.tokens().byHash().get(hash);
    if (token == null) {
      return false;
    }
    store.tokens().remove(token.name());
    store.audit().admin(actor, null, "Revoked the token " + token.name() + " again");
    return true;
  }

  private boolean remove(Device device) {
    store.devices().remove(device.id());
    store.audit().admin(actor, device.id(), "Removed again");
    return true;
  }

  /** The secret that took the old one's place has gone with the database's later state. */
  private boolean rotate(Device device, Ending ending) {
    Instant since = Instant.ofEpochMilli(Math.max(System.currentTimeMillis(), ending.stamp() + 1));
    Credential fresh = device.credential().revoked(store.keys().vault(), device.id(), since);
    store.devices().saveWithNewSecret(device.with(fresh));
    String need = fresh.isOwn() ? "its keys again" : "an export";
    store.audit().admin(actor, device.id(), "Rotated the secret again, so it needs " + need);
    return true;
  }

  private boolean withdraw(Device device, Ending.Kind kind) {
    Waivers left =
        switch (kind) {
          case NO_128_BITS -> device.waivers().withKeyBits(192);
          case NO_192_BITS -> device.waivers().withKeyBits(0);
          default -> device.waivers().withUnchallengedAbove(null);
        };
    store.devices().save(List.of(device.with(left)));
    store.audit().admin(actor, device.id(), "Withdrew an exception again");
    return true;
  }

  private boolean block(Device device, Ending.Kind kind) {
    Whereabouts now = device.whereabouts();
    boolean pushed = kind == Ending.Kind.PUSHED_BLOCK;
    Report report = new Report(AccessLevel.BLOCKED, Environment.UNKNOWN, null, pushed);
    Whereabouts blocked =
        switch (kind) {
          case PUSHED_BLOCK -> now.withPushed(report);
          case REPORTED_BLOCK -> now.withLearnt(report);
          default -> now.withLevel(AccessLevel.BLOCKED, kind == Ending.Kind.OWNERS_BLOCK);
        };
    store.devices().save(List.of(device.with(blocked)));
    store.audit().admin(actor, device.id(), "Blocked again");
    return true;
  }
}
