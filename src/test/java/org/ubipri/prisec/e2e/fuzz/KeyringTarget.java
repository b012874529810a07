package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.parsed;
import static org.ubipri.prisec.e2e.fuzz.Checks.require;
import static org.ubipri.prisec.e2e.fuzz.Checks.requirePrintable;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.ubipri.prisec.Keyring;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** A rewrite loses nothing. */
final class KeyringTarget implements Target {
  @Override
  public List<byte[]> samples() throws IOException {
    return Inputs.of(SAMPLES.resolve("keyring.json"));
  }

  @Override
  public boolean test(byte[] input) {
    String text = new String(input, StandardCharsets.UTF_8);
    Keyring keyring = parsed(() -> Keyring.parse(text)).orElse(null);
    if (keyring == null) {
      return false;
    }
    requirePrintable(keyring.toString());
    String written = keyring.exportSecrets();
    require(Keyring.parse(written).equals(keyring), "a rewrite changed the keys");
    require(foreignIn(written).equals(foreignIn(text)), "a rewrite changed another tool's part");
    return true;
  }

  /** All but the keys' bytes, which have more than one spelling. */
  private static JsonNode foreignIn(String text) {
    JsonNode set = JsonMapper.shared().readTree(text.replaceFirst("^\uFEFF+", ""));
    set.get("keys").forEach(key -> ((ObjectNode) key).remove("k"));
    return set;
  }
}
