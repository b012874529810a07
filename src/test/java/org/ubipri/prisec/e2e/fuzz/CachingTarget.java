package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.require;

import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.ubipri.prisec.gateway.forwarding.downloads.CacheRules;

/** The headers by which an upstream lets devices share a response, one on each line. */
final class CachingTarget implements Target {
  private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");

  @Override
  public boolean test(byte[] input) {
    String head = new String(input, StandardCharsets.ISO_8859_1);
    Optional<CacheRules> rules = rulesOf(head);
    if (rules.isPresent()) {
      require(head.matches("(?is).*(public|s-maxage).*"), "shared without leave");
      require(rules.get().freshFor().toSeconds() > 0, "shared though stale");
      require(rulesOf(head + "\nCache-Control:private").isEmpty(), "shared though private");
      require(rulesOf(head + "\nVary:*").isEmpty(), "shared though it varies");
    }
    return rules.isPresent();
  }

  private static Optional<CacheRules> rulesOf(String head) {
    return CacheRules.of(
        name ->
            head.lines()
                .filter(it -> it.startsWith(name + ":"))
                .map(it -> it.substring(name.length() + 1).strip())
                .toList(),
        NOW);
  }

  @Override
  public List<byte[]> samples() {
    return Stream.of(
            "Cache-Control: public, max-age=60, x=\"a, b\"\nAge: 3\nVary: Accept, Prisec-Level",
            "Cache-Control: s-maxage=\"9\"",
            "Cache-Control: public\nDate: Thu, 01 Jan 2026 00:00:00 GMT\n"
                + "Expires: Fri, 02 Jan 2026 00:00:00 GMT")
        .map(it -> it.getBytes(StandardCharsets.ISO_8859_1))
        .toList();
  }
}
