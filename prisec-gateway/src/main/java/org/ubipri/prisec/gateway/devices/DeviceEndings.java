package org.ubipri.prisec.gateway.devices;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.context.standing.Report;
import org.ubipri.prisec.gateway.context.standing.Whereabouts;
import org.ubipri.prisec.gateway.endings.Ending;
import org.ubipri.prisec.policy.AccessLevel;

/** How a device's changes appear in the record of what has ended access. */
public final class DeviceEndings {
  private DeviceEndings() {}

  /** What a change of a device ends or lifts. It has been removed if {@code after} is null. */
  static List<Ending> between(Device before, @Nullable Device after, long now) {
    String name = nameOf(before);
    long since = before.credential().since().toEpochMilli();
    if (after == null) {
      return List.of(new Ending(Ending.Kind.DEVICE, name, Math.max(since, now), true));
    }
    List<Ending> endings = new ArrayList<>(0);
    if (before.credential().state() != Credential.State.NOT_EXPORTED
        && after.credential().since().toEpochMilli() != since) {
      endings.add(new Ending(Ending.Kind.SECRET, name, since, true));
    }
    for (Ending.Kind kind : Ending.Kind.values()) {
      if (blocks(kind, before) != blocks(kind, after)) {
        endings.add(new Ending(kind, name, now, blocks(kind, after)));
      }
    }
    return endings;
  }

  public static String nameOf(Device device) {
    return device.id() + "/" + device.serial();
  }

  public static String deviceIdIn(Ending ending) {
    return ending.name().substring(0, ending.name().lastIndexOf('/'));
  }

  /** Whether the device is under a block of this kind. To lack an exception is one too. */
  public static boolean blocks(Ending.Kind kind, Device device) {
    Whereabouts it = device.whereabouts();
    return switch (kind) {
      case BLOCK -> it.assigned().level() == AccessLevel.BLOCKED && !it.assigned().levelIsOwners();
      case OWNERS_BLOCK -> it.assigned().hasOwnersBlock();
      case PUSHED_BLOCK -> isBlock(it.pushed());
      case REPORTED_BLOCK -> isBlock(it.learnt());
      case NO_128_BITS -> device.waivers().keyBits() != 128;
      case NO_192_BITS -> device.waivers().keyBits() == 0;
      case CHALLENGE -> !device.waivers().skipsChallenge();
      case SECRET, DEVICE, TOKEN, COMMANDS, KEY -> false;
    };
  }

  private static boolean isBlock(@Nullable Report report) {
    return report != null && report.blocks();
  }
}
