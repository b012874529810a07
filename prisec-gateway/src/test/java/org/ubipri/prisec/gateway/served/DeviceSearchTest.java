package org.ubipri.prisec.gateway.served;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

@Tag("store")
class DeviceSearchTest extends SiteCase {
  @Test
  void wordsMatchAnyPartOfAnIdOwnerOrGroupInAnyCaseAndAreNoPatterns() {
    enrol(
        """
        zq-Émetteur,basic,private,Ødegård,
        zq-100%,admin,public,,roof
        zq-100_,blocked,public,,roof;north
        zq-ruled,rules,private,zq-roleless,
        """);

    assertThat(ids(search("ZQ-e\u0301met", ""))).containsExactly("zq-Émetteur");
    assertThat(ids(search("ØDEGÅ", ""))).containsExactly("zq-Émetteur");
    assertThat(ids(search("zq-100%", ""))).containsExactly("zq-100%");
    assertThat(ids(search(" north  zq- ", ""))).containsExactly("zq-100_");
    assertThat(ids(search("zq-", "&level=blocked"))).containsExactly("zq-100_", "zq-ruled");
    assertThat(ids(search("zq-", "&level=blocked&environment=public"))).containsExactly("zq-100_");
    assertThat(search("zq-' OR 1=1", "").get("matches").asInt()).isZero();

    site.api("DELETE", "/devices/zq-ruled", null).expect(204);
    assertThat(search("zq-", "").get("matches").asInt()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 21})
  void pagesLeadForwardAndBackThroughEveryMatch(int devices) {
    String text = "turn" + devices + "-";
    List<String> all = IntStream.range(0, devices).mapToObj(i -> text + i).sorted().toList();
    enrol(all.stream().map(id -> id + ",basic,private,,\n").collect(Collectors.joining()));

    List<String> forward = new ArrayList<>();
    JsonNode page = null;
    for (String after = "";
        after != null;
        after = page.get("next").isNull() ? null : page.get("next").asString()) {
      page = search(text, "&limit=5&after=" + after);
      assertThat(page.get("matches").asInt()).isEqualTo(devices);
      assertThat(page.get("skipped").asInt()).isEqualTo(forward.size());
      assertThat(ids(page)).isNotEmpty();
      forward.addAll(ids(page));
    }
    List<String> back = new ArrayList<>(ids(page));
    while (!page.get("previous").isNull()) {
      page = search(text, "&limit=5&after=" + page.get("previous").asString());
      back.addAll(0, ids(page));
    }

    assertThat(forward).isEqualTo(all);
    assertThat(back).isEqualTo(all);
  }

  private void enrol(String rows) {
    site.api("POST", "/devices.csv", "id,level,environment,owner,groups\n" + rows).expect(200);
  }

  private JsonNode search(String text, String rest) {
    return site.api("GET", "/device-search?text=" + URLEncoder.encode(text, UTF_8) + rest, null)
        .expect(200)
        .json();
  }

  private static List<String> ids(JsonNode page) {
    return page.get("items").valueStream().map(it -> it.at("/device/id").asString()).toList();
  }
}
