package org.ubipri.prisec.gateway.operators;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.server.ResponseStatusException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.activity.Recorder;
import org.ubipri.prisec.gateway.common.LogGate;
import org.ubipri.prisec.gateway.http.AdminApi;
import org.ubipri.prisec.gateway.http.Problems;
import org.ubipri.prisec.internal.text.Text;

/**
 * Lets nothing but the liveness probe through without a token or a console session, whether or not
 * its route exists. The console's own files are served before this.
 */
@Order(Ordered.HIGHEST_PRECEDENCE + 10)
public final class TokenFilter extends OncePerRequestFilter {
  public static final String LIVENESS = "/health/live";

  /** The request's attribute that names who made it, for the audit log. */
  static final String ACTOR = "actor";

  private static final String TOKEN = "token";
  private static final String SESSION = "session";
  private static final String SCHEME = "Bearer ";
  private static final String NO_TOKEN = "Send a valid token, as 'Authorization: Bearer TOKEN'.";

  /** What a read-only token may send besides GET: its own sign-in, and questions with a body. */
  private static final Set<String> HARMLESS =
      Set.of(
          "POST " + SessionRoutes.PATH,
          "DELETE " + SessionRoutes.PATH,
          "POST " + AdminApi.BASE + AdminApi.WHAT_IF,
          "POST " + AdminApi.BASE + AdminApi.PREVIEW);

  /** What tells of an outage, and so must answer however long that has lasted. */
  private static final Set<String> MONITORING =
      Set.of("/health/ready", "/metrics", AdminApi.BASE + "/replicas");

  private final TokenCache tokens;
  private final Recorder recorder;
  private final Sessions sessions;
  private final LogGate outages = new LogGate();

  public TokenFilter(TokenCache tokens, Recorder recorder, Sessions sessions) {
    this.tokens = tokens;
    this.recorder = recorder;
    this.sessions = sessions;
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    response.setHeader("Cache-Control", "no-store");
    response.setHeader("X-Content-Type-Options", "nosniff");
    response.setHeader("Content-Security-Policy", "default-src 'none'; sandbox");
    try {
      // The raw path, so that no spelling of another route can pass for this one.
      if (!request.getRequestURI().equals(LIVENESS)) {
        admit(request);
      }
    } catch (ResponseStatusException refusal) {
      HttpStatus status = HttpStatus.valueOf(refusal.getStatusCode().value());
      String detail = String.valueOf(refusal.getReason());
      recorder.failed(
          null,
          "API_" + status.name(),
          new InetSocketAddress(request.getRemoteAddr(), request.getRemotePort()),
          detail);
      Problems.send(response, status, detail);
      return;
    } catch (UnavailableException e) {
      // The cause may name the database, and nobody is known to be signed in.
      Problems.send(
          response,
          HttpStatus.SERVICE_UNAVAILABLE,
          "The gateway's database failed, so the token or session cannot be checked. "
              + Problems.SEE_LOG);
      if (outages.admits()) {
        logger.warn(e.getMessage());
      }
      return;
    }
    chain.doFilter(request, response);
  }

  private void admit(HttpServletRequest request) {
    String authorization = request.getHeader("Authorization");
    String cookie = SessionCookie.valueIn(request);
    Token token;
    if (authorization != null && authorization.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
      String secret = authorization.substring(SCHEME.length()).strip();
      token =
          (MONITORING.contains(request.getRequestURI())
                  ? tokens.lastKnown(secret)
                  : tokens.find(secret))
              .orElseThrow(() -> new ResponseStatusException(HttpStatus.UNAUTHORIZED, NO_TOKEN));
    } else if (cookie != null) {
      ConsoleSession session = sessionOf(request, cookie);
      request.setAttribute(SESSION, session);
      token = session.token();
    } else {
      throw new ResponseStatusException(HttpStatus.UNAUTHORIZED, NO_TOKEN);
    }
    if (token.role() != Token.Scope.ADMIN
        && !List.of("GET", "HEAD").contains(request.getMethod())
        && !HARMLESS.contains(request.getMethod() + " " + request.getRequestURI())) {
      throw new ResponseStatusException(
          HttpStatus.FORBIDDEN, "The token " + Text.quote(token.name()) + " is read-only.");
    }
    request.setAttribute(TOKEN, token);
    request.setAttribute(ACTOR, "token " + token.name());
  }

  private ConsoleSession sessionOf(HttpServletRequest request, String cookie) {
    String proof = request.getHeader(SessionCookie.PROOF_HEADER);
    if (proof == null || SessionCookie.isFromElsewhere(request)) {
      throw new ResponseStatusException(
          HttpStatus.FORBIDDEN, "A session works only from the console's own pages. " + NO_TOKEN);
    }
    ConsoleSession session =
        sessions
            .find(new Sessions.Key(cookie, proof))
            .orElseThrow(
                () ->
                    new ResponseStatusException(
                        HttpStatus.UNAUTHORIZED, "The session has ended. Sign in again."));
    if (request.getHeader(SessionCookie.BACKGROUND_HEADER) == null) {
      sessions.touch(session);
    }
    return session;
  }
}
