package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;

/** Shares one gateway among the tests, since it takes seconds to start. */
abstract class SiteCase {
  Site site;

  @RegisterExtension
  final BeforeEachCallback sharing =
      context -> {
        Awaitility.setDefaultTimeout(Sensor.PATIENCE);
        site =
            context
                .getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(Shared.class)
                .site;
        site.reset();
      };

  static final class Shared implements AutoCloseable {
    final Site site;

    Shared() throws IOException {
      site = new Site(Files.createTempDirectory("prisec-gateway"));
    }

    @Override
    public void close() throws IOException {
      site.close();
      FileSystemUtils.deleteRecursively(site.home.root());
    }
  }

  JsonNode show(Sensor sensor) {
    return site.api("GET", "/devices/" + sensor.id(), null).expect(200).json();
  }

  void setContext(Sensor sensor, String json) {
    site.api("PUT", "/devices/" + sensor.id() + "/context", json).expect(200);
  }

  void awaitFinding(Sensor sensor, String text) {
    await().untilAsserted(() -> assertThat(show(sensor).get("findings").toString()).contains(text));
  }
}
