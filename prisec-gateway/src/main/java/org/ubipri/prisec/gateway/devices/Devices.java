package org.ubipri.prisec.gateway.devices;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.activity.ActivityTable;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.common.ConflictException;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.context.standing.Assignment;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.own.OwnKeys;
import org.ubipri.prisec.gateway.devices.own.TypedKeys;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.internal.text.Text;

/**
 * Enrols, changes and removes devices. Each call is one durable, audited transaction.
 *
 * @param beforeExport runs before a secret is handed out, or taken in
 */
public record Devices(
    Database database,
    DeviceTable table,
    AuditTable audit,
    Keys keys,
    DeviceRules rules,
    KeyLedger ledger,
    Runnable beforeExport) {
  /** Carries a new secret towards the device. */
  public interface Delivery {
    /** Runs before the secret is committed. If it throws, the device keeps its old one. */
    void deliver(Credentials credentials);

    default boolean takesServerId() {
      return true;
    }
  }

  public Device get(String id) {
    return table.get(id);
  }

  /** In order of their ids, from the one after {@code after}; any owner's if that is null. */
  public List<Device> page(@Nullable String owner, String after, int limit) {
    return table.page(owner == null ? null : Labels.unify(owner), after, limit);
  }

  /** All of them, or an owner's, some at a time. */
  public Iterable<List<Device>> pages(@Nullable String owner) {
    return table.pages(owner == null ? null : Labels.unify(owner));
  }

  /** Those without working credentials, some at a time. */
  public Iterable<List<Device>> unexported() {
    return table.unexported();
  }

  /** Picks a group's devices, and fails if it has none. */
  public Predicate<Device> inGroup(String group) {
    String name = Labels.unify(group);
    for (List<DeviceTable.Names> page : table.names()) {
      if (page.stream().anyMatch(it -> Labels.split(it.groups()).contains(name))) {
        return device -> device.description().groups().contains(name);
      }
    }
    throw new InvalidInputException("No device is in the group " + Text.quote(name) + ".");
  }

  public Device add(String actor, NewDevice typed) {
    DeviceRules.Checked checked = rules.check(typed);
    OwnKeys own = checked.keys();
    if (own != null) {
      beforeExport.run();
    }
    return database.write(
        () -> {
          if (table.find(checked.id()).isPresent()) {
            throw new ConflictException(
                "The device " + Text.quote(checked.id()) + " is enrolled already.");
          }
          Vault vault = keys.vault();
          Device device;
          if (own != null) {
            ledger.requireUnshared(checked.id(), own, vault);
            device = ledger.save(List.of(checked.sealedBy(vault))).get(0);
          } else {
            do {
              device = checked.sealedBy(vault);
            } while (table.hasSenderId(device.credential().identity()));
            table.save(List.of(device));
          }
          String how = own == null ? "" : "; with " + keysOf(device);
          audit.admin(actor, device.id(), "Added as " + summaryOf(device) + how);
          return device;
        });
  }

  /** Gives a device new keys of its own, and ends those that it had. */
  public Device replaceKeys(String actor, String id, @Nullable String cipher, TypedKeys typed) {
    OwnKeys own = OwnKeys.check(typed, DeviceRules.cipherNamed(cipher));
    beforeExport.run();
    return database.write(
        () -> {
          Device before = get(id);
          Vault vault = keys.vault();
          ledger.requireUnshared(before.id(), own, vault);
          Credential given = Credential.sealOwn(own, vault, before.id(), nextGeneration(before));
          // Another server may have run requests under these keys.
          Device challenged = before.with(before.waivers().withUnchallengedAbove(null));
          Device after = ledger.save(List.of(challenged.with(given))).get(0);
          auditWithdrawals(actor, before, after);
          table.endEarlierSecrets(after);
          audit.admin(actor, after.id(), "Replaced the secret with " + keysOf(after));
          return after;
        });
  }

  private static String keysOf(Device device) {
    Credential it = device.credential();
    return "its own %d-bit key for %s".formatted(it.bits(), Objects.toString(it.cipher(), "DTLS"));
  }

  /** Counters tell one secret from the next by this time, whatever the clock does. */
  private static Instant nextGeneration(Device device) {
    return Collections.max(List.of(Instant.now(), device.credential().since().plusMillis(1)));
  }

  /** Own keys often cannot be changed on the device, which an export would shut out for good. */
  public static void requireReplaceable(Device device, boolean replaceOwnKeys) {
    if (device.credential().isOwn() && !replaceOwnKeys) {
      throw new ConflictException(
          Text.quote(device.id())
              + " has keys of its own, and an export would replace them. To do that, give --replace-own-keys, or replaceOwnKeys in the API.");
    }
  }

  public Device change(String actor, String id, DeviceChange change) {
    return database.write(
        () -> {
          Device before = get(id);
          Device after = before.with(rules.change(before.description(), change));
          if (change.noChallenge() != null) {
            after =
                change.noChallenge()
                    ? new ChallengeWaivers(table, audit).begin(after)
                    : after.with(after.waivers().withUnchallengedAbove(null));
          }
          DeviceRules.requireOwnerForRules(after.description(), after.whereabouts());
          table.save(List.of(after));
          audit.admin(actor, after.id(), "Changed to " + summaryOf(after));
          auditWithdrawals(actor, before, after);
          return after;
        });
  }

  /**
   * Replaces the secret with one that nobody has, which shuts the device out until it gets another.
   */
  public Device rotate(String actor, String id, @Nullable Cipher cipher) {
    return database.write(
        () -> {
          Device before = get(id);
          Credential old = before.credential();
          if (!old.isOwn()) {
            Handout handout = cipher == null ? Handout.to(before) : Handout.to(before, cipher);
            return putInForce(
                actor, before, handout.credentials(), Credential.State.NOT_EXPORTED, keys.vault());
          } else if (cipher != null) {
            throw new InvalidInputException(
                "The cipher belongs to the device's own keys. Name it with new keys, or first export with --replace-own-keys.");
          }
          Device after =
              before.with(old.revoked(keys.vault(), before.id(), nextGeneration(before)));
          table.saveWithNewSecret(after);
          table.endEarlierSecrets(after);
          audit.admin(actor, after.id(), "Rotated the secret, which ended its own keys");
          return after;
        });
  }

  /** Hands out a new secret, since two holders of one would reuse nonces. */
  public Device export(String actor, String id, Delivery delivery) {
    return export(actor, id, false, delivery);
  }

  /** The same, in place of the device's own keys if {@code replaceOwnKeys}. */
  public Device export(String actor, String id, boolean replaceOwnKeys, Delivery delivery) {
    beforeExport.run();
    return database.write(
        () -> {
          Device before = get(id);
          requireReplaceable(before, replaceOwnKeys);
          Handout handout = Handout.to(before).withServerId(delivery.takesServerId());
          Device after =
              putInForce(
                  actor, before, handout.credentials(), Credential.State.EXPORTED, keys.vault());
          delivery.deliver(handout.credentials());
          return after;
        });
  }

  /** Puts secrets in force, and returns for whom: not for a device whose secret has changed. */
  public Set<String> exportEach(String actor, List<Handout> handouts) {
    beforeExport.run();
    return database.write(
        () -> {
          Vault vault = keys.vault();
          Set<String> done = new HashSet<>();
          for (Handout it : handouts) {
            Device now = table.find(it.device().id()).orElse(null);
            if (now != null && now.credential().isSameAs(it.device().credential())) {
              done.add(
                  putInForce(actor, now, it.credentials(), Credential.State.EXPORTED, vault).id());
            }
          }
          return done;
        });
  }

  private Device putInForce(
      String actor, Device before, Credentials credentials, Credential.State state, Vault vault) {
    Instant since = nextGeneration(before);
    Device after =
        before.with(OscoreCredential.seal(vault, before.id(), credentials, state, since));
    if (before.credential().isOwn() && table.hasSenderId(after.credential().identity())) {
      throw new ConflictException(
          "The new sender id happens to be another device's. Export again.");
    }
    table.saveWithNewSecret(after);
    if (state == Credential.State.NOT_EXPORTED) {
      table.endEarlierSecrets(after);
    }
    String what =
        state == Credential.State.EXPORTED
            ? "Exported a new secret for "
            : "Rotated the secret, for ";
    String instead = before.credential().isOwn() ? ", in place of its own keys" : "";
    audit.admin(actor, after.id(), what + credentials.cipher() + instead);
    return after;
  }

  /** The base context that was handed out, once any commit that is under way has ended. */
  public Optional<Credentials> exported(String id) {
    return database.write(
        () ->
            table
                .find(id)
                .filter(it -> it.credential().state() == Credential.State.EXPORTED)
                .filter(it -> !it.credential().isOwn())
                .map(it -> it.baseContext(keys.vault())));
  }

  /** What an export would do to a device that has been heard under its secret, if it has. */
  public Optional<String> cutOffWarning(Device device) {
    return new ActivityTable(database)
        .of(device.id())
        .lastHeardSince(device.credential().since())
        .filter(time -> device.credential().state() == Credential.State.EXPORTED)
        .map(
            time ->
                "%s was last heard at %s. A new export cuts it off until it has the new files."
                    .formatted(Text.quote(device.id()), time.truncatedTo(ChronoUnit.SECONDS)));
  }

  public void remove(String actor, String id) {
    database.change(
        () -> {
          String known = get(id).id();
          table.remove(known);
          audit.admin(actor, known, "Removed");
        });
  }

  private void auditWithdrawals(String actor, Device before, Device after) {
    if (before.waivers().keyBits() != 0 && after.waivers().keyBits() == 0) {
      audit.admin(actor, after.id(), "Withdrew the exception to its floor");
    }
    if (before.waivers().skipsChallenge() && !after.waivers().skipsChallenge()) {
      audit.admin(actor, after.id(), "It is challenged again");
    }
  }

  private static String summaryOf(Device device) {
    Assignment assigned = device.whereabouts().assigned();
    Description it = device.description();
    return "%s, %s; owner %s, groups %s, profile %s, ciphers %s%s"
        .formatted(
            assigned.levelName(),
            assigned.environment(),
            Objects.toString(it.owner(), "none"),
            it.groups(),
            Objects.toString(it.profile(), "none"),
            it.ciphers(),
            it.waivers().summary());
  }
}
