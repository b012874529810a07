package org.ubipri.prisec.cli.support;

import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import org.ubipri.prisec.device.Capabilities;
import org.ubipri.prisec.device.HardwareClass;
import org.ubipri.prisec.device.Support;
import org.ubipri.prisec.selection.ProfileMatch;
import tools.jackson.databind.node.ObjectNode;

/** A device's capabilities and profile, for people and as JSON. */
public final class DeviceReport {
  private DeviceReport() {}

  /** Labels and values, to which the caller may add rows. */
  public static Table table(Capabilities device, ProfileMatch match) {
    HardwareClass hardware = device.hardwareClass();
    String names = String.join(", ", device.coreNames());
    Table table =
        new Table()
            .row("Architecture", hardware.architecture())
            .row("Cores", device.cores() + (names.isEmpty() ? "" : " (" + names + ")"))
            .row("Hardware AES", hardware.hardwareAes())
            .row("Carry-less multiply", hardware.carrylessMultiply())
            .row("SIMD", hardware.simd())
            .row("Memory", boxed(device.memoryBytes()).map(DeviceReport::size).orElse("unknown"));
    device.memoryLimitBytes().ifPresent(limit -> table.row("Memory limit", size(limit)));
    device
        .cpuLimit()
        .ifPresent(
            limit -> table.row("CPU limit", String.format(Locale.ROOT, "%.2f cores", limit)));
    return table.row("Power", device.powerSource()).row("Profile", describe(match));
  }

  public static ObjectNode json(Capabilities device, ProfileMatch match) {
    HardwareClass hardware = device.hardwareClass();
    return JsonOutput.object()
        .put("architecture", hardware.architecture().toString())
        .put("cores", device.cores())
        .set("coreNames", JsonOutput.strings(device.coreNames()))
        .put("hardwareAes", known(hardware.hardwareAes()).orElse(null))
        .put("carrylessMultiply", known(hardware.carrylessMultiply()).orElse(null))
        .put("simd", hardware.simd().toString())
        .put("memoryBytes", boxed(device.memoryBytes()).orElse(null))
        .put("memoryLimitBytes", boxed(device.memoryLimitBytes()).orElse(null))
        .put("cpuLimit", device.cpuLimit().stream().boxed().findFirst().orElse(null))
        .put("powerSource", device.powerSource().toString())
        .put("fingerprint", device.fingerprint())
        .put("profile", match.profile().map(Object::toString).orElse(null))
        .put("profileMatch", match.kind().toString())
        .set("notes", JsonOutput.strings(match.notes()));
  }

  /** The profile and why it matched, in one line. */
  public static String describe(ProfileMatch match) {
    return match.profile().map(Object::toString).orElse("the built-in rule")
        + ", because "
        + match.reason();
  }

  private static Optional<Boolean> known(Support support) {
    return support == Support.UNKNOWN ? Optional.empty() : Optional.of(support == Support.YES);
  }

  private static Optional<Long> boxed(OptionalLong value) {
    return value.stream().boxed().findFirst();
  }

  private static String size(long bytes) {
    return bytes < 1 << 30
        ? (bytes >> 20) + " MiB"
        : String.format(Locale.ROOT, "%.1f GiB", (double) bytes / (1 << 30));
  }
}
