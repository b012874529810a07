package org.ubipri.prisec.gateway.operators;

import io.swagger.v3.oas.annotations.Hidden;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The console's sign-in. It is the console's own business, and so is not described as an API. */
@Hidden
@RestController
@RequestMapping(SessionRoutes.PATH)
public record SessionRoutes(Sessions sessions) {
  static final String PATH = "/console/session";

  record Identity(String name, String role) {}

  record Started(String proof) {
    @Override
    public String toString() {
      return "Started[hidden]";
    }
  }

  @PostMapping
  Started signIn(
      @RequestAttribute String actor,
      @RequestAttribute Token token,
      @RequestAttribute(required = false) @Nullable ConsoleSession session,
      HttpServletRequest request,
      HttpServletResponse response) {
    if (session != null) {
      // Otherwise a stolen session could be renewed for ever.
      throw new ResponseStatusException(HttpStatus.FORBIDDEN, "Signing in takes the token itself.");
    }
    Sessions.Key key =
        sessions
            .start(actor, token)
            .orElseThrow(
                () ->
                    new ResponseStatusException(HttpStatus.UNAUTHORIZED, "The token is revoked."));
    SessionCookie.set(request, response, key.cookie());
    return new Started(key.proof());
  }

  @GetMapping
  Identity identify(@RequestAttribute Token token) {
    return new Identity(token.name(), token.role().toString());
  }

  @DeleteMapping
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void signOut(
      @RequestAttribute String actor,
      @RequestAttribute(required = false) @Nullable ConsoleSession session,
      HttpServletRequest request,
      HttpServletResponse response) {
    if (session != null) {
      sessions.end(actor, session);
    }
    SessionCookie.clear(request, response);
  }
}
