package org.ubipri.prisec.device;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalLong;

/** Reads memory, control-group limits and the power supply from {@code /proc} and {@code /sys}. */
record LinuxResources(Host host) {
  private static final String CGROUPS = "/sys/fs/cgroup";
  private static final String SUPPLIES = "/sys/class/power_supply";

  /** Version 1 control groups write "no limit" as a number near 2^63. */
  private static final long UNLIMITED = 1L << 60;

  static Resources read(Host host) {
    LinuxResources linux = new LinuxResources(host);
    return new Resources(linux.memory(), linux.memoryLimit(), linux.cpuLimit(), linux.power());
  }

  private OptionalLong memory() {
    OptionalLong kibibytes =
        Fields.positive(new Fields(host.read("/proc/meminfo")).first("memtotal"));
    return kibibytes.isPresent()
        ? OptionalLong.of(kibibytes.getAsLong() << 10)
        : host.memoryBytes();
  }

  private OptionalLong memoryLimit() {
    long tightest = UNLIMITED;
    for (String group : groups("memory")) {
      String limit = host.read(group + "/memory.max") + host.read(group + "/memory.limit_in_bytes");
      tightest = Math.min(tightest, Fields.positive(limit).orElse(UNLIMITED));
    }
    return tightest < UNLIMITED ? OptionalLong.of(tightest) : OptionalLong.empty();
  }

  private OptionalDouble cpuLimit() {
    double tightest = Double.POSITIVE_INFINITY;
    for (String group : groups("cpu")) {
      List<String> share = Fields.words(host.read(group + "/cpu.max"));
      if (share.size() != 2) {
        share =
            List.of(
                host.read(group + "/cpu.cfs_quota_us"), host.read(group + "/cpu.cfs_period_us"));
      }
      OptionalLong quota = Fields.positive(share.get(0));
      OptionalLong period = Fields.positive(share.get(1));
      if (quota.isPresent() && period.isPresent()) {
        tightest = Math.min(tightest, (double) quota.getAsLong() / period.getAsLong());
      }
    }
    return Double.isFinite(tightest) ? OptionalDouble.of(tightest) : OptionalDouble.empty();
  }

  /** The folders of this process's group and of all its parents, since any may set a limit. */
  private List<String> groups(String controller) {
    List<String> folders = new ArrayList<>();
    for (String line : host.read("/proc/self/cgroup").lines().toList()) {
      String[] columns = line.split(":", 3);
      if (columns.length < 3) {
        continue;
      }
      boolean version2 = columns[1].isEmpty();
      if (version2 || List.of(columns[1].split(",", -1)).contains(controller)) {
        String mount = version2 ? CGROUPS : CGROUPS + "/" + controller;
        folders.add(mount);
        for (String path = columns[2]; path.length() > 1; path = parent(path)) {
          folders.add(mount + path);
        }
      }
    }
    return folders;
  }

  private static String parent(String path) {
    return path.substring(0, Math.max(path.lastIndexOf('/'), 0));
  }

  private PowerSource power() {
    PowerSource source = PowerSource.UNKNOWN;
    for (String name : host.list(SUPPLIES)) {
      String supply = SUPPLIES + "/" + name + "/";
      // A wireless mouse reports its battery here too, with the scope "Device".
      if (host.read(supply + "scope").equals("Device")
          || host.read(supply + "present").equals("0")) {
        continue;
      }
      String status = host.read(supply + "status");
      if (status.equals("Discharging")) {
        return PowerSource.BATTERY;
      }
      if (Fields.positive(host.read(supply + "online")).isPresent()
          || List.of("Charging", "Full", "Not charging").contains(status)) {
        source = PowerSource.MAINS;
      }
    }
    return source;
  }
}
