package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** libcoap's client as Debian ships it, on each of its TLS libraries. */
@Tag("slow")
class LibcoapOverDtlsTest extends DtlsCase {
  @TempDir Path folder;

  private record Run(Process process, Path output) {
    String text() throws IOException {
      return Files.readString(output, StandardCharsets.ISO_8859_1);
    }

    String result() throws IOException {
      assertThat(process.onExit()).succeedsWithin(Sensor.PATIENCE);
      return text();
    }

    void awaitText(String expected) {
      await().untilAsserted(() -> assertThat(text()).contains(expected));
    }
  }

  private Run run(String library, String id, String path, String... options) throws IOException {
    List<String> command =
        new ArrayList<>(List.of("coap-client-" + library, "-u", identityOf(id), "-k", LONG_KEY));
    command.addAll(List.of(options));
    command.add(listener() + path);
    Path output = Files.createTempFile(folder, library, ".txt");
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    site.clients.add(process::destroyForcibly);
    return new Run(process, output);
  }

  @ParameterizedTest
  @ValueSource(strings = {"openssl", "gnutls"})
  void itUploadsAndDownloadsInBlocksUnderAes256(String library) throws Exception {
    site.configure("routes: [{path: /data, to: SERVICE/data}]");
    String id = enrol(LONG_KEY);
    setContext(id, "{`level`:`admin`}");
    String up =
        IntStream.range(0, 2000).mapToObj(Integer::toString).collect(Collectors.joining(","));
    String down = up.replace(',', ';');
    site.handler = exchange -> Site.respond(exchange, 200, down);
    String file = Files.writeString(folder.resolve("up"), up).toString();

    assertThat(run(library, id, "/data", "-m", "post", "-b", "256", "-f", file).result().strip())
        .isEqualTo(down);
    assertThat(run(library, id, "/data", "-b", "128").result().strip()).isEqualTo(down);
    assertThat(site.seen).extracting(Site.Seen::body).containsExactly(up, "");
    assertThat(site.seen)
        .extracting(it -> it.headers().getFirst("Prisec-Cipher"))
        .containsOnly("TLS_PSK_WITH_AES_256_GCM_SHA384");
  }

  @ParameterizedTest
  @ValueSource(strings = {"openssl", "gnutls"})
  void itObservesACommandConfirmsItAndIsToldOfABlock(String library) throws Exception {
    String id = enrol(LONG_KEY);
    Orders orders = new Orders(site, id);
    String first = orders.send("", "unlock");
    Run observer = run(library, id, "/commands", "-s", "60");
    observer.awaitText("unlock");
    orders.send("", "ring the bell");

    run(library, id, "/commands/" + first, "-m", "post", "-e", "open").result();
    assertThat(orders.awaitState(first, "confirmed").get("result").asString()).isEqualTo("open");
    observer.awaitText("ring the bell");
    setContext(id, "{`level`:`blocked`}");
    observer.awaitText("4.03 The user is Blocked here.");
    assertThat(run(library, id, "/commands").result()).contains("4.03 The user is Blocked here.");
  }
}
