package org.ubipri.prisec.gateway.operators;

import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseCookie;
import org.springframework.web.util.WebUtils;

/** How a console session travels: half in a cookie, and half in a header. */
final class SessionCookie {
  static final String PROOF_HEADER = "Prisec-Proof";

  /** Marks a request that the page made by itself, which does not keep a session alive. */
  static final String BACKGROUND_HEADER = "Prisec-Background";

  private SessionCookie() {}

  static @Nullable String valueIn(HttpServletRequest request) {
    Cookie cookie = WebUtils.getCookie(request, nameFor(request));
    return cookie == null ? null : cookie.getValue();
  }

  /** Browsers say where a request comes from, and a page cannot alter that. */
  static boolean isFromElsewhere(HttpServletRequest request) {
    String site = request.getHeader("Sec-Fetch-Site");
    return site != null && !site.equals("same-origin");
  }

  static void set(HttpServletRequest request, HttpServletResponse response, String value) {
    response.addHeader("Set-Cookie", builder(request, value).build().toString());
  }

  static void clear(HttpServletRequest request, HttpServletResponse response) {
    response.addHeader("Set-Cookie", builder(request, "").maxAge(0).build().toString());
  }

  private static ResponseCookie.ResponseCookieBuilder builder(
      HttpServletRequest request, String value) {
    // Behind a proxy that ends TLS, only the origin shows it.
    boolean isTls =
        request.isSecure() || String.valueOf(request.getHeader("Origin")).startsWith("https:");
    return ResponseCookie.from(nameFor(request), value)
        .path("/")
        .httpOnly(true)
        .sameSite("Strict")
        .secure(isTls);
  }

  /** Cookies ignore ports, so two gateways on one host would overwrite each other's. */
  private static String nameFor(HttpServletRequest request) {
    return "prisec-session-" + request.getServerPort();
  }
}
