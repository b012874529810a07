package org.ubipri.prisec.gateway.ubipri;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.common.Futures;
import org.ubipri.prisec.gateway.config.UbipriAccount.Login;
import org.ubipri.prisec.gateway.config.Upstream;
import org.ubipri.prisec.gateway.forwarding.destination.HttpDestination;
import org.ubipri.prisec.gateway.forwarding.destination.ServiceReply;
import org.ubipri.prisec.gateway.forwarding.destination.ServiceRequest;
import org.ubipri.prisec.gateway.forwarding.destination.UriSuffix;
import org.ubipri.prisec.gateway.requests.Failure;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/**
 * Gets users' tokens by OAuth's password grant. Each is used until UbiPri refuses it, so no clock
 * matters, and none is refreshed, which would delete a token that others still use.
 */
final class UbipriLogins {
  private static final UriSuffix PATH =
      new UriSuffix(List.of("api", "oauth", "access_token"), List.of());

  /** Those of RFC 6749, section 5.2. Any other text of the server's might repeat a password. */
  private static final Set<String> ERRORS =
      Set.of(
          "invalid_request",
          "invalid_client",
          "invalid_grant",
          "unauthorized_client",
          "unsupported_grant_type");

  private final Upstream.Http server;
  private final HttpDestination destination;
  private final UbipriTokens shared;
  private final Executor workers;

  /** Reports that need a token at the same time wait for the same sign-in. */
  private final Map<Login, CompletableFuture<String>> tokens = new ConcurrentHashMap<>();

  UbipriLogins(
      Upstream.Http server, HttpDestination destination, UbipriTokens shared, Executor workers) {
    this.server = server;
    this.destination = destination;
    this.shared = shared;
    this.workers = workers;
  }

  /** The user's token, or the next one if that is the one which UbiPri {@code refused}. */
  CompletableFuture<String> tokenOf(Login login, @Nullable String refused) {
    return tokens.compute(
        login,
        (key, known) -> {
          boolean serves =
              known != null
                  && (!known.isDone()
                      || (!known.isCompletedExceptionally() && !known.join().equals(refused)));
          return serves
              ? known
              : CompletableFuture.supplyAsync(() -> next(login, refused), workers);
        });
  }

  private String next(Login login, @Nullable String refused) {
    String account =
        DigestUtils.sha256Hex(
            String.join("\n", server.uri().toString(), login.clientId(), login.name()));
    // Half, so that a report which waits for a dead replica still has time to be sent.
    return shared.next(account, refused, server.timeout().dividedBy(2), () -> signIn(login));
  }

  private String signIn(Login login) {
    String form =
        "grant_type=password&client_id=%s&client_secret=%s&username=%s&password=%s"
            .formatted(
                URLEncoder.encode(login.clientId(), UTF_8),
                URLEncoder.encode(login.clientSecret(), UTF_8),
                URLEncoder.encode(login.name(), UTF_8),
                URLEncoder.encode(login.password(), UTF_8));
    ServiceRequest request =
        new ServiceRequest("POST", destination.base().target(PATH), form.getBytes(UTF_8))
            .with("Content-Type", "application/x-www-form-urlencoded")
            .with("Accept", "application/json");
    return Futures.map(destination.send(request, null), reply -> tokenIn(reply, login))
        .orTimeout(server.timeout().toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  private static String tokenIn(ServiceReply reply, Login login) {
    JsonNode body;
    try {
      body = JsonMapper.shared().readTree(reply.body());
    } catch (JacksonException e) {
      body = MissingNode.getInstance();
    }
    String token = body.path("access_token").stringValue("");
    if (reply.status() == 200 && token.matches("[!-~]{1,8192}")) {
      return token;
    }
    String error = body.path("error").stringValue("");
    String advice =
        error.endsWith("_client") ? "Check ubipri.client." : "Check that name and password.";
    throw new Failure(
        Failure.Kind.UPSTREAM_FAILED,
        "UbiPri gave no token for %s (HTTP %d%s"
            .formatted(
                login,
                reply.status(),
                ERRORS.contains(error) ? ", " + error + "). " + advice : ")."));
  }
}
