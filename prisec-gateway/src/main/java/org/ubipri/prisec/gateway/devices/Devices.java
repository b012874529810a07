package org.ubipri.prisec.gateway.devices;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.gateway.common.ConflictException;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.common.NotFoundException;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.context.standing.Assignment;
import org.ubipri.prisec.gateway.devices.sheet.DeviceImport;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.internal.table.Sheet;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.profile.Profile;

/** Enrols, changes and removes devices. Each call is one durable, audited transaction. */
public final class Devices {
  /** Carries a new secret towards the device. */
  public interface Delivery {
    /** Runs before the secret is committed. If it throws, the device keeps its old one. */
    void deliver(Credentials credentials);
  }

  private final Store store;
  private final DeviceRules rules;

  public Devices(Store store, GatewayConfig.Startup settings) {
    this.store = store;
    this.rules =
        new DeviceRules(
            () ->
                new ProfileLibrary(
                    store.home().root(), settings.profiles().stream().map(Profile::load).toList()));
  }

  public Device get(String id) {
    return get(store, id);
  }

  public static Device get(Store store, String id) {
    return store
        .devices()
        .find(Labels.normalise(id))
        .orElseThrow(() -> new NotFoundException("No device has the id " + Text.quote(id) + "."));
  }

  public Device add(String actor, NewDevice typed) {
    DeviceRules.Checked checked = rules.check(typed);
    return store
        .database()
        .write(
            () -> {
              if (store.devices().find(checked.id()).isPresent()) {
                throw new ConflictException(
                    "The device " + Text.quote(checked.id()) + " is enrolled already.");
              }
              Vault vault = store.vault();
              Device device;
              do {
                device = checked.sealedBy(vault);
              } while (store.devices().hasSenderId(device.credential().senderId()));
              store.devices().save(List.of(device));
              store.audit().admin(actor, device.id(), "Added as " + summaryOf(device));
              return device;
            });
  }

  /**
   * Enrols every device of a spreadsheet, or none.
   *
   * @return how many there are
   * @throws BadRowsException with each row that is wrong
   */
  public int importAll(String actor, Sheet sheet, boolean dryRun) {
    if (dryRun) {
      return DeviceImport.dryRun(store, rules, sheet);
    }
    try (DeviceImport prepared = prepareImport(sheet)) {
      return prepared.commit(actor);
    }
  }

  public DeviceImport prepareImport(Sheet sheet) {
    return new DeviceImport(store, rules, sheet);
  }

  public Device change(String actor, String id, DeviceChange change) {
    return store
        .database()
        .write(
            () -> {
              Device before = get(id);
              Device after = before.with(rules.change(before.description(), change));
              DeviceRules.requireOwnerForRules(after.description(), after.whereabouts());
              store.devices().save(List.of(after));
              store.audit().admin(actor, after.id(), "Changed to " + summaryOf(after));
              return after;
            });
  }

  /** Replaces the secret with one that nobody has, which shuts the device out until an export. */
  public Device rotate(String actor, String id, @Nullable Cipher cipher) {
    return renew(actor, id, cipher, Credential.State.NOT_EXPORTED, credentials -> {});
  }

  /** Hands out a new secret, since two holders of one would reuse nonces. */
  public Device export(String actor, String id, Delivery delivery) {
    store.counters().ensureMark();
    return renew(actor, id, null, Credential.State.EXPORTED, delivery);
  }

  private Device renew(
      String actor, String id, @Nullable Cipher cipher, Credential.State state, Delivery delivery) {
    return store
        .database()
        .write(
            () -> {
              Device before = get(id);
              Handout handout =
                  Handout.to(before, cipher != null ? cipher : before.credential().cipher());
              Device after = putInForce(actor, before, handout.credentials(), state, store.vault());
              delivery.deliver(handout.credentials());
              return after;
            });
  }

  /** Puts secrets in force, and returns for whom: not for a device whose secret has changed. */
  public Set<String> exportEach(String actor, List<Handout> handouts) {
    store.counters().ensureMark();
    return store
        .database()
        .write(
            () -> {
              Vault vault = store.vault();
              Set<String> done = new HashSet<>();
              for (Handout it : handouts) {
                Device now = store.devices().find(it.device().id()).orElse(null);
                if (now != null && now.credential().isSameAs(it.device().credential())) {
                  done.add(
                      putInForce(actor, now, it.credentials(), Credential.State.EXPORTED, vault)
                          .id());
                }
              }
              return done;
            });
  }

  private Device putInForce(
      String actor, Device before, Credentials credentials, Credential.State state, Vault vault) {
    // Counters tell one secret from the next by this time, whatever the clock does.
    Instant since =
        Collections.max(List.of(Instant.now(), before.credential().since().plusMillis(1)));
    Device after = before.with(vault.seal(before.id(), credentials, state, since));
    store.devices().saveWithNewSecret(after);
    if (state == Secret.State.NOT_EXPORTED) {
      store.devices().endEarlierSecrets(after);
    }
    String what =
        state == Credential.State.EXPORTED
            ? "Exported a new secret for "
            : "Rotated the secret, for ";
    store.audit().admin(actor, after.id(), what + credentials.cipher());
    return after;
  }

  /** What an export would do to a device that has been heard under its secret, if it has. */
  public Optional<String> cutOffWarning(Device device) {
    return store
        .approaches()
        .of(device.id())
        .lastHeardUnder(device.credential())
        .filter(time -> device.credential().state() == Credential.State.EXPORTED)
        .map(
            time ->
                "%s was last heard at %s. A new export cuts it off until it has the new files."
                    .formatted(Text.quote(device.id()), time.truncatedTo(ChronoUnit.SECONDS)));
  }

  public void remove(String actor, String id) {
    store
        .database()
        .change(
            () -> {
              String known = get(id).id();
              store.devices().remove(known);
              store.audit().admin(actor, known, "Removed");
            });
  }

  private static String summaryOf(Device device) {
    Assignment assigned = device.whereabouts().assigned();
    Description it = device.description();
    return "%s, %s; owner %s, groups %s, profile %s, ciphers %s"
        .formatted(
            assigned.levelName(),
            assigned.environment(),
            Objects.toString(it.owner(), "none"),
            it.groups(),
            Objects.toString(it.profile(), "none"),
            it.ciphers());
  }
}
