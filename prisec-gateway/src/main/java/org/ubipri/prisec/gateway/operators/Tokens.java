package org.ubipri.prisec.gateway.operators;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.common.ConflictException;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.common.NotFoundException;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.text.Redaction;
import org.ubipri.prisec.internal.text.Text;

/** Creates and revokes the tokens of the admin API. */
public record Tokens(Database database, TokenTable table, AuditTable audit) {

  /** Lets a scanner for leaked secrets know one when it sees it. */
  private static final String PREFIX = "prisec_";

  /** Returns the token itself, which cannot be had again. */
  public String create(String actor, String name, Token.Scope role) {
    Token token = new Token(Labels.check("token's name", name), role, Instant.now());
    String secret = PREFIX + Token.newSecret();
    database.change(
        () -> {
          if (list().stream().anyMatch(it -> it.name().equals(token.name()))) {
            throw new ConflictException(
                "A token is called " + Text.quote(name) + " already. Revoke it first.");
          }
          table.add(token, Token.hashOf(secret));
          audit.admin(actor, null, "Created the " + role + " token " + token.name());
        });
    return secret;
  }

  /** Writes the first token to its file. One that was revoked does not come back. */
  public void createFirst(Path file) {
    database.change(
        () -> {
          if (!table.hasEverHadAny()) {
            String secret = create(AuditEvent.GATEWAY, "admin", Token.Scope.ADMIN);
            PrivateFiles.replace(file, (secret + "\n").getBytes(UTF_8));
          }
        });
  }

  public List<Token> list() {
    return List.copyOf(table.byHash().values());
  }

  public void revoke(String actor, String name) {
    database.change(
        () -> {
          if (!table.remove(Labels.normalise(name))) {
            throw new NotFoundException(
                "No token is called " + Text.quote(Redaction.hideKeys(name)) + ".");
          }
          audit.admin(actor, null, "Revoked the token " + name);
        });
  }
}
