package org.ubipri.prisec.internal.shipped;

import java.util.List;
import java.util.stream.Stream;
import org.ubipri.prisec.device.Architecture;
import org.ubipri.prisec.internal.io.TextFiles;

/** The index of the profile files that are packed into this jar. */
public final class ShippedProfiles {
  /** Knowing the architecture spares a process the reading of profiles that cannot fit. */
  private record Entry(String id, Architecture architecture) {}

  /** Where two are of one class, the earlier stands for it. */
  private static final List<Entry> ALL =
      Stream.concat(
              Stream.of(
                  new Entry("galaxy-core-prime", Architecture.ARMV7),
                  new Entry("redmi-note-3", Architecture.AARCH64),
                  new Entry("redmi-note-3-soft-aes", Architecture.AARCH64),
                  new Entry("atmega328p", Architecture.AVR),
                  new Entry("arduino-uno", Architecture.AVR),
                  new Entry("arduino-due", Architecture.ARMV7_M),
                  new Entry("stm32f103c8t6", Architecture.ARMV7_M),
                  new Entry("nrf52840", Architecture.ARMV7E_M),
                  new Entry("esp8266", Architecture.XTENSA)),
              measured())
          .toList();

  private ShippedProfiles() {}

  public static List<String> ids() {
    return ALL.stream().map(Entry::id).toList();
  }

  /** Best first. */
  public static Stream<String> idsFor(Architecture architecture) {
    return ALL.stream().filter(entry -> entry.architecture() == architecture).map(Entry::id);
  }

  /** The file of one of the {@link #ids}. */
  public static String json(String id) {
    return TextFiles.resource(ShippedProfiles.class, id + ".json");
  }

  /** Those that {@code profiles/regenerate} wrote. Each id starts with its architecture. */
  private static Stream<Entry> measured() {
    return TextFiles.resource(ShippedProfiles.class, "measured.txt")
        .lines()
        .map(id -> new Entry(id, Architecture.parse(id.split("-", 2)[0])));
  }
}
