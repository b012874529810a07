package org.ubipri.prisec.distribution;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What is linked statically into each libprisec.so, by CMake's folders for them. */
record NativeLibraries(Path builds) {
  private static final Pattern LIBRARY = Pattern.compile("META-INF/prisec/([^/]+)/libprisec\\.so");

  /** Empty for a jar without native code. */
  List<Part> in(Jar jar) {
    return jar.entries().stream()
        .flatMap(entry -> LIBRARY.matcher(entry).results())
        .flatMap(found -> partsOf(found.group(1), jar.content(found.group())).stream())
        .distinct()
        .toList();
  }

  private List<Part> partsOf(String platform, String library) {
    List<Part> parts = new ArrayList<>();
    parts.add(
        new Part(
            "Crypto++",
            cryptoppVersion(platform),
            "pkg:generic/cryptopp",
            "BSL-1.0",
            "Copyright (c) Wei Dai and others"));
    // Crypto++ takes its assembly for 32-bit ARM from there.
    if (platform.equals("linux-arm")) {
      parts.add(
          new Part(
              "CRYPTOGAMS",
              null,
              "pkg:github/dot-asm/cryptogams",
              "BSD-3-Clause",
              "Copyright (c) 2006-2017, CRYPTOGAMS by <appro@openssl.org>"));
    }
    parts.add(
        new Part(
            "libstdc++ and libgcc",
            find("GCC: \\([^)]*\\) ([0-9.]+)", library).orElse(null),
            "pkg:generic/gcc",
            "GPL-3.0-or-later WITH GCC-exception-3.1",
            "Copyright (c) Free Software Foundation, Inc."));
    return parts;
  }

  /** The library does not keep the version, so it comes from the headers that were compiled. */
  private String cryptoppVersion(String platform) {
    String cache = read(buildOf(platform).resolve("CMakeCache.txt"));
    Path include = Path.of(find("PRISEC_CRYPTOPP_INCLUDE:PATH=(.*)", cache).orElseThrow());
    return Stream.of("config_ver.h", "config.h")
        .map(include.resolve("cryptopp")::resolve)
        .filter(Files::exists)
        .flatMap(header -> find("#define CRYPTOPP_VERSION (\\d+)", read(header)).stream())
        .map(digits -> digits.replaceFirst("(\\d+)(\\d)(\\d)", "$1.$2.$3"))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(include + " has no version of Crypto++."));
  }

  private Path buildOf(String platform) {
    try (Stream<Path> folders = Files.list(builds)) {
      return folders
          .filter(folder -> Files.exists(folder.resolve("platform")))
          .filter(folder -> read(folder.resolve("platform")).equals(platform))
          .findFirst()
          .orElseThrow(() -> new IllegalStateException(builds + " has no build of " + platform));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Optional<String> find(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(it -> it.group(1)).findFirst();
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
