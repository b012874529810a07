package org.ubipri.prisec.e2e.secrets;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.testkit.ObjectGraph;
import org.ubipri.prisec.testkit.SecretSearch;

/** The controls: what the other tests of this package look for is found when it is there. */
class SecretSearchTest {
  private final SecretSearch search = new SecretSearch();

  @Test
  void findsElevenBytesFromAnyPlaceInEverySpelling() {
    byte[] secret = randomBytes(1);
    search.add("key", secret);

    for (int from = 0; from + 11 <= secret.length; from++) {
      // The bytes before the part shift it against Base64's groups.
      byte[] shown = randomBytes(2);
      System.arraycopy(secret, from, shown, from % 3, 11);
      assertThat(spellingsOf(shown))
          .allSatisfy(text -> assertThat(search.in(text)).as(text).isNotEmpty());
    }
    assertThat(spellingsOf(randomBytes(2)))
        .allSatisfy(text -> assertThat(search.in(text)).isEmpty());
  }

  @Test
  void findsASecretInACauseAndInASuppressedFailure() {
    Exception inner = new IllegalStateException(search.invent("password"));
    Exception closing = new Exception("closing");
    closing.addSuppressed(inner);

    assertThat(search.in(new Exception("outer", inner))).isNotEmpty();
    assertThat(search.in(closing)).isNotEmpty();
  }

  private static final class Careless {
    final byte[] key = randomBytes(3);

    @Override
    public String toString() {
      return Arrays.toString(key);
    }
  }

  @Test
  void findsAKeyThatAnObjectDeepInAGraphPrints() {
    Careless careless = new Careless();
    Supplier<Object> holder = () -> careless;
    ObjectGraph graph =
        new ObjectGraph(Map.of("a", List.of(Optional.of(new AtomicReference<>(holder)))));

    assertThat(graph.addKeysTo(search)).containsExactly("Careless.key");
    assertThat(search.in(graph.printed())).contains("Careless.key, after: Careless: [");
  }

  private static List<String> spellingsOf(byte[] bytes) {
    return List.of(
        new String(bytes, ISO_8859_1),
        HexFormat.of().formatHex(bytes),
        HexFormat.of().withUpperCase().formatHex(bytes),
        HexFormat.ofDelimiter(", ").withPrefix("0x").formatHex(bytes),
        Base64.getEncoder().encodeToString(bytes),
        Base64.getUrlEncoder().encodeToString(bytes),
        Arrays.toString(bytes));
  }

  private static byte[] randomBytes(long seed) {
    byte[] bytes = new byte[32];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }
}
