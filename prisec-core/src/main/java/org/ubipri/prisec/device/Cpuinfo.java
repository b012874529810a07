package org.ubipri.prisec.device;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.ubipri.prisec.internal.text.Text;

/**
 * Reads {@code /proc/cpuinfo}. Older ARM kernels describe all cores once, at the end, so lines are
 * gathered by key rather than by core. A feature counts only if every core has it.
 */
record Cpuinfo(Fields fields) {
  private static final int MAX_CORE_NAMES = 16;

  /** Returns nothing if the text describes no processor. */
  static Optional<Processor> parse(String text) {
    Cpuinfo cpuinfo = new Cpuinfo(new Fields(text));
    int cores = cpuinfo.cores();
    HardwareClass hardware = cpuinfo.hardware();
    if (cores == 0 && hardware.architecture() == Architecture.UNKNOWN) {
      return Optional.empty();
    }
    return Optional.of(new Processor(hardware, cpuinfo.coreNames(), Math.max(cores, 1)));
  }

  /** Counts numbered lines only, since older ARM kernels also use this key for the model. */
  private int cores() {
    int cores = 0;
    for (String value : fields.all("processor")) {
      cores += isNumber(value) ? 1 : 0;
    }
    long stated = Fields.positive(fields.first("# processors")).orElse(cores);
    return (int) Math.min(stated, Integer.MAX_VALUE);
  }

  private static boolean isNumber(String value) {
    return !value.isEmpty() && Character.isDigit(value.charAt(0));
  }

  private HardwareClass hardware() {
    String isa = lower(fields.first("isa"));
    if (fields.has("cpu implementer") || fields.has("cpu architecture")) {
      return arm();
    } else if (isa.startsWith("rv32") || isa.startsWith("rv64")) {
      return riscV(isa.startsWith("rv64") ? Architecture.RISCV64 : Architecture.RISCV32);
    } else if (fields.first("vendor_id").startsWith("IBM/S390")) {
      return only(Architecture.S390X);
    } else if (fields.has("vendor_id") && fields.has("flags")) {
      return x86();
    } else if (fields.first("cpu").startsWith("POWER")) {
      return only(Architecture.PPC64);
    } else if (isa.startsWith("mips") || fields.first("cpu model").contains("MIPS")) {
      return only(Architecture.MIPS);
    }
    return HardwareClass.UNKNOWN;
  }

  private HardwareClass x86() {
    Set<String> flags = common("flags");
    Simd simd = Simd.NONE;
    if (flags.contains("avx512f")) {
      simd = Simd.AVX512;
    } else if (flags.contains("avx2")) {
      simd = Simd.AVX2;
    } else if (flags.contains("ssse3")) {
      simd = Simd.SSSE3;
    } else if (flags.contains("sse2")) {
      simd = Simd.SSE2;
    }
    return new HardwareClass(
        flags.contains("lm") ? Architecture.X86_64 : Architecture.X86,
        Support.of(flags.contains("aes")),
        Support.of(flags.contains("pclmulqdq")),
        simd);
  }

  /** The feature names tell the mode: a 32-bit process sees "neon" where a 64-bit sees "asimd". */
  private HardwareClass arm() {
    Set<String> features = common("features");
    String model = fields.first("model name") + fields.first("processor");
    Architecture architecture = Architecture.ARMV7;
    if (features.contains("asimd") || features.contains("fp")) {
      architecture = Architecture.AARCH64;
    } else if (model.contains("ARMv6") || fields.first("cpu architecture").startsWith("6")) {
      // The first Raspberry Pi's ARM1176 claims architecture 7; only its model name is right.
      architecture = Architecture.ARMV6;
    } else if (features.isEmpty() || fields.first("cpu architecture").startsWith("5")) {
      return HardwareClass.UNKNOWN;
    }
    return new HardwareClass(
        architecture,
        Support.of(features.contains("aes")),
        Support.of(features.contains("pmull")),
        features.contains("asimd") || features.contains("neon") ? Simd.NEON : Simd.NONE);
  }

  /** An ISA string is "rv64", then one letter for each basic extension, then the named ones. */
  private HardwareClass riscV(Architecture architecture) {
    boolean aes = true;
    boolean multiply = true;
    boolean vector = true;
    for (String isa : fields.all("isa")) {
      List<String> parts = List.of(lower(isa).split("_", -1));
      aes &= hasAny(parts, "zk", "zkn", "zkne", "zvkn", "zvknc", "zvkng", "zvkned");
      multiply &= hasAny(parts, "zk", "zkn", "zbc", "zbkc", "zvbc", "zvkg", "zvknc", "zvkng");
      vector &= parts.get(0).matches("rv\\d+[a-y]*v.*");
    }
    return new HardwareClass(
        architecture, Support.of(aes), Support.of(multiply), vector ? Simd.RVV : Simd.NONE);
  }

  private static boolean hasAny(List<String> parts, String... extensions) {
    return List.of(extensions).stream().anyMatch(parts::contains);
  }

  static HardwareClass only(Architecture architecture) {
    return new HardwareClass(architecture, Support.UNKNOWN, Support.UNKNOWN, Simd.UNKNOWN);
  }

  private Set<String> common(String key) {
    Set<String> common = new HashSet<>(Fields.words(lower(fields.first(key))));
    for (String line : new HashSet<>(fields.all(key))) {
      common.retainAll(new HashSet<>(Fields.words(lower(line))));
    }
    return common;
  }

  private List<String> coreNames() {
    Set<String> names = new LinkedHashSet<>();
    List<String> implementers = fields.all("cpu implementer");
    List<String> parts = fields.all("cpu part");
    for (int i = 0; i < Math.min(implementers.size(), parts.size()); i++) {
      names.add(Text.brief(ArmCores.name(lower(implementers.get(i)), lower(parts.get(i)))));
    }
    for (String key : List.of("uarch", "model name", "cpu model", "cpu")) {
      if (names.isEmpty()) {
        for (String model : new LinkedHashSet<>(fields.all(key))) {
          names.add(withoutClock(model));
        }
        names.remove("");
      }
    }
    return names.stream().limit(MAX_CORE_NAMES).toList();
  }

  /** Intel pads its names, and ends them with the clock: "Atom(TM) CPU Z2520 @ 1.20GHz". */
  static String withoutClock(String model) {
    int at = model.indexOf('@');
    return Text.brief(String.join(" ", Fields.words(at < 0 ? model : model.substring(0, at))));
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
