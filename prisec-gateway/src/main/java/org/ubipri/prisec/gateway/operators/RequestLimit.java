package org.ubipri.prisec.gateway.operators;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.web.filter.OncePerRequestFilter;
import org.ubipri.prisec.gateway.http.Problems;

/**
 * Bounds the requests that run and that wait, to fewer than Tomcat has threads. So probes are still
 * answered while every other request waits for the database.
 */
@Order(Ordered.HIGHEST_PRECEDENCE + 8)
public final class RequestLimit extends OncePerRequestFilter {
  private static final int MAX_RUNNING = 16;
  private static final int MAX_WAITING = 112;
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Set<String> PROBES =
      Set.of(TokenFilter.LIVENESS, "/health/ready", "/metrics");

  private final Semaphore admitted = new Semaphore(MAX_RUNNING + MAX_WAITING);
  private final Semaphore running = new Semaphore(MAX_RUNNING, true);

  /** A session is looked up in the database, while a probe's token is known from memory. */
  @Override
  protected boolean shouldNotFilter(HttpServletRequest request) {
    return PROBES.contains(request.getRequestURI()) && SessionCookie.valueIn(request) == null;
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    if (!admitted.tryAcquire()) {
      refuse(response);
      return;
    }
    try {
      if (!awaitTurn()) {
        refuse(response);
        return;
      }
      try {
        chain.doFilter(request, response);
      } finally {
        running.release();
      }
    } finally {
      admitted.release();
    }
  }

  private boolean awaitTurn() {
    try {
      return running.tryAcquire(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private static void refuse(HttpServletResponse response) throws IOException {
    response.setHeader("Retry-After", "1");
    Problems.send(
        response, HttpStatus.SERVICE_UNAVAILABLE, "Too many requests wait. This one did not run.");
  }
}
