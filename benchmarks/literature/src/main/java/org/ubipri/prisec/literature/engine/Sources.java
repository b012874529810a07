package org.ubipri.prisec.literature.engine;

import java.nio.file.Path;
import java.util.List;
import org.ubipri.prisec.avr.Scratch;
import org.ubipri.prisec.literature.catalogue.Entry;
import org.ubipri.prisec.literature.catalogue.Implementation;

/** The built-in C, unpacked for a compiler. */
public record Sources(Path root) {
  public static Sources unpackInto(Scratch scratch) {
    return new Sources(scratch.unpack(Sources.class, "/org/ubipri/prisec/literature/c"));
  }

  List<Path> driver(String platform) {
    return List.of(root.resolve("driver/driver.c"), root.resolve("driver/" + platform + ".c"));
  }

  List<Path> of(Entry entry) {
    return ((Implementation.C) entry.implementation())
        .sources().stream().map(root::resolve).toList();
  }

  String include() {
    return "-I" + root;
  }

  /** The code is compiled with the catalogue's sizes, so that the two cannot disagree. */
  List<String> flags(Entry entry) {
    return List.of(
        include(),
        "-DBLOCK_BITS=" + entry.blockBits(),
        "-DKEY_BITS=" + entry.keyBits(),
        "-DIV_BITS=" + entry.ivBits(),
        "-DTAG_BITS=" + entry.tagBits(),
        "-DROUNDS=" + entry.rounds().replaceFirst("/.*", ""));
  }
}
