package org.ubipri.prisec.e2e.secrets;

import java.nio.file.Path;
import java.util.Base64;
import java.util.HexFormat;
import org.ubipri.prisec.internal.cbor.CborWriter;
import org.ubipri.prisec.internal.json.Json;
import org.ubipri.prisec.internal.json.JsonValue;
import org.ubipri.prisec.internal.kdf.Hkdf;
import org.ubipri.prisec.testkit.SecretSearch;

/** Tells a search of the secrets in PRISEC's files. */
final class SecretFiles {
  private SecretFiles() {}

  /** Its keys, and what is derived from them to seal with AES-256-GCM. */
  static void addKeyring(Path file, SecretSearch search) {
    byte[] info = new CborWriter().array(2).text("PRISEC-COSE-1").integer(3).toBytes();
    for (JsonValue jwk : Json.read(file).get("keys").nonEmptyList()) {
      byte[] key = Base64.getUrlDecoder().decode(jwk.get("k").string());
      search.add("keyring key", key);
      search.add("content key", Hkdf.derive(key, new byte[0], info, 32));
    }
  }

  static void addCredentials(String json, SecretSearch search) {
    String secret = Json.parse(json, "credentials").get("masterSecret").string();
    search.add("master secret", HexFormat.of().parseHex(secret));
  }

  static void addToken(String token, SecretSearch search) {
    search.add("token", Base64.getUrlDecoder().decode(token.strip().replaceFirst("^prisec_", "")));
  }
}
