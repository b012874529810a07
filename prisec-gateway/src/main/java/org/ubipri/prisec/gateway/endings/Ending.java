package org.ubipri.prisec.gateway.endings;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.context.standing.Report;
import org.ubipri.prisec.gateway.context.standing.Whereabouts;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.policy.AccessLevel;

/**
 * A change that ended somebody's access, or that lifted a block.
 *
 * @param name a token's hash, or a device's id and sender id, which no later device has together
 * @param stamp for a secret or a device, the time up to which its secrets have ended; otherwise the
 *     time of the change
 */
public record Ending(Kind kind, String name, long stamp, boolean holds) {
  public enum Kind {
    SECRET(null),
    DEVICE(null),
    TOKEN(null),
    BLOCK(it -> isAssignedBlock(it) && !it.assigned().levelIsOwners()),
    OWNERS_BLOCK(it -> it.assigned().hasOwnersBlock()),
    PUSHED_BLOCK(it -> blocks(it.pushed())),
    REPORTED_BLOCK(it -> blocks(it.learnt()));

    @SuppressWarnings("ImmutableEnumChecker") // The lambdas have no state.
    private final @Nullable Predicate<Whereabouts> block;

    Kind(@Nullable Predicate<Whereabouts> block) {
      this.block = block;
    }

    boolean blocksIn(@Nullable Device device) {
      return block != null && device != null && block.test(device.whereabouts());
    }
  }

  /** What a change of a device ends or lifts. It has been removed if {@code after} is null. */
  public static List<Ending> between(Device before, @Nullable Device after, long now) {
    String name = nameOf(before);
    long since = before.credential().since().toEpochMilli();
    if (after == null) {
      return List.of(new Ending(Kind.DEVICE, name, Math.max(since, now), true));
    }
    List<Ending> endings = new ArrayList<>(0);
    if (before.credential().state() != Credential.State.NOT_EXPORTED
        && after.credential().since().toEpochMilli() != since) {
      endings.add(new Ending(Kind.SECRET, name, since, true));
    }
    for (Kind kind : Kind.values()) {
      if (kind.blocksIn(before) != kind.blocksIn(after)) {
        endings.add(new Ending(kind, name, now, kind.blocksIn(after)));
      }
    }
    return endings;
  }

  static Ending read(ResultSet row) throws SQLException {
    return new Ending(
        Kind.valueOf(row.getString("kind")),
        row.getString("name"),
        row.getLong("stamp"),
        row.getBoolean("holds"));
  }

  public static String nameOf(Device device) {
    return device.id() + "/" + device.credential().senderId();
  }

  public String deviceId() {
    return name.substring(0, name.lastIndexOf('/'));
  }

  private static boolean isAssignedBlock(Whereabouts whereabouts) {
    return whereabouts.assigned().level() == AccessLevel.BLOCKED;
  }

  private static boolean blocks(@Nullable Report report) {
    return report != null && report.blocks();
  }
}
