package org.ubipri.prisec.avr;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.Cipher.Family;

/** Builds {@code bench/ciphers.c}, the firmware that measures the device library's ciphers. */
public final class CipherFirmware {
  /** The ciphers that the device library has. */
  public static final List<Cipher> CIPHERS =
      Stream.of(Cipher.values())
          .filter(cipher -> cipher.family() != Family.RC6 && cipher.family() != Family.TWOFISH)
          .toList();

  private final Workshop workshop;
  private final Optimization level;
  private final Path library;

  /** Compiles the ciphers. */
  public CipherFirmware(Workshop workshop, Optimization level) {
    this.workshop = workshop;
    this.level = level;
    List<Path> sources = Workshop.sourcesIn(workshop.device().resolve("src/crypto"));
    this.library = workshop.library(sources, level, List.of());
  }

  /** One image for all these ciphers, which carries the flash that each would take alone. */
  public Firmware measuring(Collection<Cipher> ciphers) {
    int empty = link("footprint.c").flashBytes();
    String entries =
        ciphers.stream()
            .map(CipherFirmware::symbol)
            .map(
                symbol ->
                    "{&%s,%s}"
                        .formatted(
                            symbol, link("footprint.c", "-DCIPHER=" + symbol).flashBytes() - empty))
            .collect(joining(","));
    return link("ciphers.c", "-DCIPHERS=" + entries, "-DOPTIMIZATION=\"" + level + "\"");
  }

  /** The cipher's name in {@code prisec_ciphers.h}. */
  static String symbol(Cipher cipher) {
    return "prisec_" + cipher.toString().toLowerCase(Locale.ROOT).replace('-', '_');
  }

  private Firmware link(String source, String... flags) {
    Path file = workshop.device().resolve("bench").resolve(source);
    return workshop.link(List.of(file, library), level, List.of(flags));
  }
}
