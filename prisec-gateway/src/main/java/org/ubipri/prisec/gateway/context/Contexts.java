package org.ubipri.prisec.gateway.context;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.Frequency;
import org.ubipri.prisec.access.LocationReply;
import org.ubipri.prisec.access.UserProfile;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.common.ConflictException;
import org.ubipri.prisec.gateway.common.Durations;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.common.NotFoundException;
import org.ubipri.prisec.gateway.context.standing.Assignment;
import org.ubipri.prisec.gateway.context.standing.Report;
import org.ubipri.prisec.gateway.context.standing.Role;
import org.ubipri.prisec.gateway.context.standing.RoleTable;
import org.ubipri.prisec.gateway.context.standing.Whereabouts;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.DeviceRules;
import org.ubipri.prisec.gateway.devices.DeviceTable;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/** Says where devices are. Each call is one durable, audited transaction. */
public record Contexts(Database database, DeviceTable table, RoleTable roles, AuditTable audit) {
  /** One device, or all those of an owner. */
  public record Target(String name, boolean isOwner) {
    public static Target device(String id) {
      return new Target(id, false);
    }

    public static Target owner(String owner) {
      return new Target(Labels.unify(owner), true);
    }
  }

  /** How many devices a change reached, and the first of them as it is now. */
  public record Changed(int count, Device first) {}

  public Changed set(String actor, Target target, ContextChange change) {
    String level = change.level();
    String environment = change.environment();
    if (level == null && environment == null) {
      throw new InvalidInputException("Give a level, an environment or both.");
    }
    if (environment == null && change.expires() != null) {
      throw new InvalidInputException(
          "An expiry makes the environment unknown and keeps the level, so it needs an environment.");
    }
    AccessLevel newLevel = level == null ? null : Assignment.parseLevel(level);
    Environment place = environment == null ? null : Environment.parse(environment);
    Instant end = expiry(change.expires());
    String what =
        (level == null ? "" : " level " + Objects.toString(newLevel, Assignment.BY_RULES))
            + (place == null ? "" : " environment " + place)
            + until(end);
    return update(
        actor,
        target,
        "Set" + what,
        before -> {
          Whereabouts after = level == null ? before : before.withLevel(newLevel, target.isOwner());
          return place == null ? after : after.withEnvironment(place, end);
        });
  }

  public Changed leave(String actor, Target target) {
    return update(actor, target, "Left its place", Whereabouts::left);
  }

  /** Lifts the operator's block, so that the level and the reports under it hold again. */
  public Changed unblock(String actor, Target target) {
    return database.write(
        () -> {
          requireLiftable(target);
          return update(actor, target, "Unblocked", it -> it.unblocked(target.isOwner()));
        });
  }

  private void requireLiftable(Target target) {
    boolean lifts = false;
    for (List<Device> page : pagesOf(target)) {
      for (Device device : page) {
        Assignment assigned = device.whereabouts().assigned();
        boolean isUppermost = assigned.levelIsOwners() || !target.isOwner();
        if (assigned.covered() != null && isUppermost && assigned.levelUnderBlock() == null) {
          throw new ConflictException(
              "No level is known that %s had before its block. Set one, which unblocks it."
                  .formatted(Text.quote(device.id())));
        }
        lifts |= !device.whereabouts().unblocked(target.isOwner()).equals(device.whereabouts());
      }
    }
    if (!lifts) {
      throw new ConflictException(
          target.isOwner()
              ? "The owner %s is not blocked. A device that was blocked by its id is unblocked by its id."
                  .formatted(Text.quote(target.name()))
              : "The operator has not blocked %s. Setting a level ends a block from UbiPri or the rules."
                  .formatted(Text.quote(target.name())));
    }
  }

  /**
   * Applies the UbiPri server's reply to a location report.
   *
   * @param exiting what the report said, since the reply to an exit is empty
   * @throws InvalidInputException if it is no such reply. The level is then in doubt.
   */
  public Changed push(
      String actor, Target target, String reply, boolean exiting, @Nullable String expires) {
    Instant end = expiry(expires);
    Optional<AccessContext> context;
    try {
      context = LocationReply.parse(reply);
    } catch (InvalidInputException e) {
      doubt(actor, target, "The reply that was pushed from UbiPri could not be read.");
      throw new InvalidInputException(
          e.getMessage() + " The highest floor holds until a reply names a level.", e);
    }
    if (exiting) {
      return leave(actor, target);
    }
    if (context.isEmpty()) {
      return doubt(actor, target, Report.NO_LEVEL);
    }
    Report report = new Report(context.get().level(), context.get().environment(), end, true);
    return update(
        actor,
        target,
        "UbiPri reported " + context.get() + until(end),
        before -> before.withPushed(report));
  }

  private Changed doubt(String actor, Target target, String why) {
    return update(actor, target, "Moved with no level (" + why + ")", it -> it.inDoubt(why));
  }

  /** Records the outcome of a device's own location report, given the one before it. */
  public void learn(String device, Function<@Nullable Report, Report> next) {
    database.change(
        () -> {
          Device before = table.get(device);
          Report report = next.apply(before.whereabouts().learnt());
          if (!report.equals(before.whereabouts().learnt())) {
            table.save(List.of(before.with(before.whereabouts().withLearnt(report))));
            String detail =
                report.doubt() != null
                    ? "Its location report gave no level, so the highest floor holds. "
                        + report.doubt()
                    : "Its location report gave %s, %s"
                        .formatted(
                            Objects.toString(report.level(), "no level"), report.environment());
            audit.add(
                List.of(
                    new AuditEvent(
                        0,
                        Instant.now(),
                        AuditEvent.Kind.DECISION,
                        AuditEvent.GATEWAY,
                        device,
                        detail)));
          }
        });
  }

  public List<Role> rolesOf(String owner) {
    return roles.of(Labels.unify(owner));
  }

  public Role setRole(
      String actor,
      String owner,
      String environment,
      @Nullable String profile,
      @Nullable String frequency) {
    Role role =
        new Role(
            Labels.check("owner", Labels.unify(owner)),
            Environment.parse(environment),
            UserProfile.parse(DeviceRules.required("profile", profile)),
            frequency == null ? Frequency.NORMAL : Frequency.parse(frequency));
    database.change(
        () -> {
          roles.save(role);
          audit.admin(
              actor,
              null,
              "Owner %s is %s, %s in %s places"
                  .formatted(role.owner(), role.profile(), role.frequency(), role.environment()));
        });
    return role;
  }

  public void removeRole(String actor, String owner, String environment) {
    Environment place = Environment.parse(environment);
    database.change(
        () -> {
          if (!roles.remove(Labels.unify(owner), place)) {
            throw new NotFoundException(
                "The owner " + Text.quote(owner) + " has no role in " + place + " places.");
          }
          audit.admin(actor, null, "Owner " + owner + " has no role in " + place + " places");
        });
  }

  /** A page at a time, since one owner may have the whole fleet. */
  private Changed update(
      String actor, Target target, String what, UnaryOperator<Whereabouts> change) {
    String detail = target.isOwner() ? what + ", for owner " + target.name() : what;
    return database.write(
        () -> {
          Instant now = Instant.now();
          Device first = null;
          int count = 0;
          for (List<Device> page : pagesOf(target)) {
            List<Device> changed =
                page.stream().map(it -> it.with(change.apply(it.whereabouts()))).toList();
            changed.forEach(
                it -> DeviceRules.requireOwnerForRules(it.description(), it.whereabouts()));
            table.save(changed);
            audit.add(
                changed.stream()
                    .map(
                        it -> new AuditEvent(0, now, AuditEvent.Kind.ADMIN, actor, it.id(), detail))
                    .toList());
            first = Objects.requireNonNullElse(first, changed.get(0));
            count += changed.size();
          }
          return new Changed(count, Objects.requireNonNull(first));
        });
  }

  private Iterable<List<Device>> pagesOf(Target target) {
    if (!target.isOwner()) {
      return List.of(List.of(table.get(target.name())));
    } else if (table.page(target.name(), "", 1).isEmpty()) {
      throw new NotFoundException("No device has the owner " + Text.quote(target.name()) + ".");
    }
    return table.pages(target.name());
  }

  private static @Nullable Instant expiry(@Nullable String text) {
    return text == null
        ? null
        : Durations.parseExpiry(text, Instant.now()).truncatedTo(ChronoUnit.MILLIS);
  }

  private static String until(@Nullable Instant end) {
    return end == null ? "" : " until " + end;
  }
}
