package org.ubipri.prisec.gateway.forwarding.downloads;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CacheRulesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          60 | public, max-age=60 |
          9  | max-age=60, S-Maxage="9" |
          60 | ,PUBLIC ,, max-age=60, x="private, no-store", |
          50 | public, max-age=60 | Age: 10
          30 | public, max-age=60 | Date: Wed, 31 Dec 2025 23:59:30 GMT
          20 | public | Expires: Thu, 01 Jan 2026 00:00:20 GMT
          60 | public, max-age=60 | Vary: Accept-Encoding
          2147483648 | s-maxage=99999999999999999999 |
          0 | max-age=60 |
          0 | max-age=60, must-revalidate |
          0 | max-age=60, x="a, public" |
          0 | public |
          0 | public | Expires: 0
          0 | public, max-age=60 | Age: 60
          0 | public, max-age=60, s-maxage=0 |
          0 | public, max-age=60, max-age=70 |
          0 | public, max-age=-1 |
          0 | public, max-age=60, private="Set-Cookie" |
          0 | public, max-age=60; private |
          0 | public, max-age=60, no-cache |
          0 | public, max-age=60 | Cache-Control: no-store
          0 | public, max-age=60 | Vary: Accept, *
          0 | public, max-age=60 | Vary: Prisec-Device
          """)
  void aResponseIsSharedOnlyWithLeaveAndWhileFresh(long seconds, String control, String other) {
    List<String> lines = List.of("Cache-Control: " + control, String.valueOf(other));

    Optional<CacheRules> rules =
        CacheRules.of(
            name ->
                lines.stream()
                    .filter(it -> it.startsWith(name + ": "))
                    .map(it -> it.substring(name.length() + 2))
                    .toList(),
            Instant.parse("2026-01-01T00:00:00Z"));

    assertThat(rules.map(it -> it.freshFor().toSeconds()).orElse(0L)).isEqualTo(seconds);
  }
}
