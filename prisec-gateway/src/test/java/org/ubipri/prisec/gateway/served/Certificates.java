package org.ubipri.prisec.gateway.served;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.HexFormat;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A self-signed certificate for 127.0.0.1 and any names, as cert.pem and key.pem in a folder. */
public record Certificates(SSLContext context, X509Certificate certificate) {
  private static final String PASSWORD = "for-tests";

  public static Certificates in(Path folder, String... names) throws Exception {
    Path file = Files.createDirectories(folder).resolve("store.p12");
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-alias",
                "own",
                "-keyalg",
                "EC",
                "-dname",
                "CN=test",
                "-ext",
                alternativeNames(names),
                "-keystore",
                file.toString(),
                "-storepass",
                PASSWORD)
            .start();
    assertThat(keytool.waitFor()).isZero();
    KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    writePem(folder.resolve("cert.pem"), "CERTIFICATE", store.getCertificate("own").getEncoded());
    writePem(
        folder.resolve("key.pem"),
        "PRIVATE KEY",
        store.getKey("own", PASSWORD.toCharArray()).getEncoded());
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, PASSWORD.toCharArray());
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return new Certificates(context, (X509Certificate) store.getCertificate("own"));
  }

  /** In DER, since keytool takes no name with an underscore. */
  private static String alternativeNames(String... names) {
    StringBuilder hex = new StringBuilder("87047f000001");
    for (String name : names) {
      hex.append("82%02x".formatted(name.length()))
          .append(HexFormat.of().formatHex(name.getBytes(UTF_8)));
    }
    return "2.5.29.17=30%02x%s".formatted(hex.length() / 2, hex);
  }

  private static void writePem(Path file, String label, byte[] der) throws IOException {
    Files.writeString(
        file,
        "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
            .formatted(label, Base64.getMimeEncoder().encodeToString(der)));
  }
}
