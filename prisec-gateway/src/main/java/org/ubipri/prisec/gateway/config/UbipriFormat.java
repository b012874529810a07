package org.ubipri.prisec.gateway.config;

import java.net.URI;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.config.GatewayConfig.Ubipri;

/** Reads the UbiPri server, and who the gateway is to it. */
record UbipriFormat(RouteFormat upstreams) {
  Ubipri read(Setting ubipri) {
    ubipri.allowKeys(
        "url",
        "trusted",
        "client",
        "users",
        "token",
        "tokens",
        "timeout",
        "concurrency",
        "certificates",
        "allow-plain-http");
    URI uri = RouteFormat.uri(ubipri.get("url"), "https");
    if (!(upstreams.upstream(ubipri, uri) instanceof Upstream.Http upstream)) {
      throw ubipri.get("url").error("a UbiPri server speaks http or https.");
    } else if (Placeholders.areIn(uri)) {
      throw ubipri.get("url").error("{device} and {owner} work only in a route.");
    }
    boolean plainAllowed = ubipri.get("allow-plain-http").bool(false);
    Map<String, UbipriAccount> accounts = tokens(ubipri.get("tokens"));
    if (ubipri.get("client").isPresent() || ubipri.get("users").isPresent()) {
      addUsers(ubipri, accounts);
      if (!plainAllowed && RouteFormat.crossesNetworkInClear(uri)) {
        throw ubipri
            .get("url")
            .error(
                "passwords would cross the network in the clear. Use https, or on a network that you trust add 'allow-plain-http: true'.");
      }
    }
    Setting others = ubipri.get("token");
    if (accounts.isEmpty() && !others.isPresent()) {
      throw ubipri.error(
          "UbiPri must know whose report it is. Give 'client' and 'users', or else 'tokens' or 'token'.");
    }
    return new Ubipri(
        upstream,
        ubipri.get("trusted").bool(false),
        Map.copyOf(accounts),
        others.isPresent() ? fixed(others) : null);
  }

  /** A file from when two spellings were two owners may have both. The plain one's token counts. */
  private Map<String, UbipriAccount> tokens(Setting all) {
    Map<String, UbipriAccount> accounts = new HashMap<>();
    Set<String> spellings = new HashSet<>();
    all.members()
        .forEach(
            (written, token) -> {
              String spelling = Labels.normalise(written);
              if (!spellings.add(spelling)) {
                throw token.error("this is set twice.");
              }
              String owner = Labels.unify(written);
              accounts.merge(
                  owner, fixed(token), (first, it) -> owner.equals(spelling) ? it : first);
            });
    return accounts;
  }

  private UbipriAccount fixed(Setting token) {
    return new UbipriAccount.Fixed(token.name(), token.secret());
  }

  private void addUsers(Setting ubipri, Map<String, UbipriAccount> accounts) {
    Setting client = ubipri.get("client").allowKeysBesideSecret("id", "secret");
    Map<String, Setting> users = ubipri.get("users").members();
    if (!client.isPresent() || users.isEmpty()) {
      throw ubipri.error("'client' and 'users' get the tokens together, so both are needed.");
    }
    String id = client.get("id").credential();
    String secret = client.get("secret").credential();
    users.forEach(
        (owner, user) -> {
          user.allowKeysBesideSecret("name", "password");
          UbipriAccount login =
              new UbipriAccount.Login(
                  user.name(),
                  id,
                  secret,
                  user.get("name").credential(),
                  user.get("password").credential());
          if (accounts.put(Labels.unify(owner), login) != null) {
            throw user.error("this owner is set twice, here or under 'tokens'.");
          }
        });
  }
}
