package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.gateway.operators.ConsoleSession;
import org.ubipri.prisec.gateway.operators.SessionTable;
import org.ubipri.prisec.gateway.operators.Sessions;
import org.ubipri.prisec.gateway.operators.Token;
import org.ubipri.prisec.gateway.operators.Tokens;
import org.ubipri.prisec.gateway.store.Store;
import tools.jackson.databind.json.JsonMapper;

/** The console's files and its sign-in, as a browser meets them. */
@Tag("store")
class ConsoleTest extends SiteCase {
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final String SESSION = "/console/session";
  private static final String RELOAD = "/api/v1/reload";
  private static final String DEVICES = "/api/v1/devices";

  private record Browser(String cookie, String proof) {
    String[] headers(String... others) {
      return Stream.concat(Stream.of("Cookie", cookie, "Prisec-Proof", proof), Stream.of(others))
          .toArray(String[]::new);
    }

    Sessions.Key key() {
      return new Sessions.Key(cookie.split("=", 2)[1], proof);
    }
  }

  @Test
  void thePageNeedsNoTokenAndAllowsNothingInlineOrFromElsewhere() {
    assertThat(header(send("GET", "/"), "Location")).isEqualTo("/console/");
    HttpResponse<String> page = send("GET", "/console/");

    assertThat(page.body()).contains("main.js");
    assertThat(header(page, "Content-Security-Policy"))
        .contains("default-src 'none'", "frame-ancestors 'none'", "require-trusted-types-for")
        .doesNotContain("unsafe", "*", "http", "data:");
    assertThat(status("GET", "/console/", "If-None-Match", header(page, "ETag"))).isEqualTo(304);
    assertThat(header(send("GET", "/console/echarts/echarts.common.min.js"), "Content-Type"))
        .startsWith("text/javascript");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/console/ConsoleFiles.class",
        "/console/nothing.js",
        "/console/../spring.properties",
        "/console/../api/v1/devices",
        "/console/main.js/../../metrics",
        "/console/%2e%2e/metrics",
        "/console/session",
        "/api/v1/devices;/console/main.js"
      })
  void nothingElseIsServedWithoutSigningIn(String path) {
    assertThat(status("GET", path)).isEqualTo(401);
  }

  @Test
  void aTokenIsExchangedForACookieThatScriptsAndOtherSitesDoNotGet() {
    assertThat(status("POST", SESSION, "Authorization", "Bearer prisec_wrong")).isEqualTo(401);
    HttpResponse<String> plain = send("POST", SESSION, "Authorization", "Bearer " + site.token);
    HttpResponse<String> proxied =
        send("POST", SESSION, "Authorization", "Bearer " + site.token, "Origin", "https://gateway");

    assertThat(header(plain, "Set-Cookie"))
        .contains("HttpOnly", "SameSite=Strict")
        .doesNotContain("; Secure", site.token);
    assertThat(header(proxied, "Set-Cookie")).contains("; Secure");
  }

  @Test
  void aCookieCountsOnlyWithItsProofAndFromTheConsoleItself() {
    Browser browser = signIn(site.token);
    Browser other = signIn(site.token);

    for (String[] call : List.of(new String[] {"POST", RELOAD}, new String[] {"GET", DEVICES})) {
      Function<String[], Integer> status = headers -> status(call[0], call[1], headers);
      assertThat(status.apply(browser.headers("Sec-Fetch-Site", "same-origin"))).isEqualTo(200);
      assertThat(status.apply(browser.headers("Sec-Fetch-Site", "same-site"))).isEqualTo(403);
      assertThat(status.apply(new String[] {"Cookie", browser.cookie()})).isEqualTo(403);
      assertThat(status.apply(new String[] {"Prisec-Proof", browser.proof()})).isEqualTo(401);
      assertThat(status.apply(new Browser(browser.cookie(), other.proof()).headers()))
          .isEqualTo(401);
      assertThat(status.apply(browser.headers("Authorization", "Bearer wrong"))).isEqualTo(401);
    }
    assertThat(status("POST", SESSION, browser.headers())).isEqualTo(403);
  }

  @Test
  void signingOutEndsThatSessionAlone() {
    Browser leaving = signIn(site.token);
    Browser staying = signIn(site.token);

    assertThat(header(send("DELETE", SESSION, leaving.headers()), "Set-Cookie"))
        .contains("Max-Age=0");

    assertThat(status("GET", DEVICES, leaving.headers())).isEqualTo(401);
    assertThat(status("GET", DEVICES, staying.headers())).isEqualTo(200);
    assertThat(site.api("GET", "/audit?kind=admin&limit=3", null).text())
        .contains("Signed in", "Signed out")
        .doesNotContain(leaving.proof(), leaving.key().cookie());
  }

  @Test
  void aReadOnlySessionSeesButCannotChangeAndEndsWithItsToken() {
    try (Store store = Store.open(site.home)) {
      String token =
          new Tokens(store.database(), store.tokens(), store.audit())
              .create("test", "watcher", Token.Scope.READ_ONLY);
      await().until(() -> status("GET", DEVICES, "Authorization", "Bearer " + token) == 200);
      Browser browser = signIn(token);

      assertThat(send("GET", SESSION, browser.headers()).body()).contains("watcher", "read-only");
      assertThat(status("GET", DEVICES, browser.headers())).isEqualTo(200);
      assertThat(status("POST", RELOAD, browser.headers())).isEqualTo(403);
      assertThat(status("POST", "/api/v1/what-if/../reload", browser.headers())).isEqualTo(403);

      new Tokens(store.database(), store.tokens(), store.audit()).revoke("test", "watcher");
      assertThat(status("GET", DEVICES, browser.headers())).isEqualTo(401);
    }
  }

  @Test
  void onlyTheOperatorsOwnRequestsKeepASessionAlive() {
    Browser browser = signIn(site.token);
    try (Store store = Store.open(site.home)) {
      Sessions sessions = new Sessions(store.database(), store.audit(), InstantSource.system());
      Supplier<ConsoleSession> session = () -> sessions.find(browser.key()).orElseThrow();
      Instant earlier = Instant.now().minusSeconds(600).truncatedTo(ChronoUnit.MILLIS);
      String hash = session.get().hash();
      store.database().change(() -> new SessionTable(store.database()).touch(hash, earlier));

      assertThat(status("GET", DEVICES, browser.headers("Prisec-Background", "1"))).isEqualTo(200);
      assertThat(session.get().usedAt()).isEqualTo(earlier);
      assertThat(status("GET", DEVICES, browser.headers())).isEqualTo(200);
      assertThat(session.get().usedAt()).isAfter(earlier);
    }
  }

  private Browser signIn(String token) {
    HttpResponse<String> reply = send("POST", SESSION, "Authorization", "Bearer " + token);
    return new Browser(
        header(reply, "Set-Cookie").split(";", 2)[0],
        JsonMapper.shared().readTree(reply.body()).get("proof").asString());
  }

  private int status(String method, String path, String... headers) {
    return send(method, path, headers).statusCode();
  }

  private HttpResponse<String> send(String method, String path, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(site.gateway.adminAddress() + path))
            .method(method, HttpRequest.BodyPublishers.noBody());
    if (headers.length > 0) {
      request.headers(headers);
    }
    return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }

  private static String header(HttpResponse<?> response, String name) {
    return response.headers().firstValue(name).orElseThrow();
  }
}
