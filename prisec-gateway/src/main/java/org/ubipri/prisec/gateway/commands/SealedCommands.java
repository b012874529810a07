package org.ubipri.prisec.gateway.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.database.Columns;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.gateway.keys.SealedRows;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.gateway.requests.Payload;
import org.ubipri.prisec.internal.text.Text;

/** The sealed columns of the commands: what a device is told, and what it answers. */
public record SealedCommands(Database database, Keys keys) implements SealedRows {
  /** A page has the devices of so many commands. */
  private static final int PAGE = 256;

  /** A row whose values have yet to be opened, which needs no connection to be held. */
  interface Unopened {
    StoredCommand open(Function<String, Vault> vaults);
  }

  /** One that is past its time reads as expired, whether or not a gateway has marked it. */
  static Unopened read(ResultSet row, int number) throws SQLException {
    long id = row.getLong("id");
    String device = row.getString("device");
    String key = row.getString("sender_key");
    String replyTo = row.getString("reply_to");
    String method = row.getString("method");
    int format = row.getInt("content_format");
    byte[] content = row.getBytes("content");
    String contentKey = row.getString("sealed_under");
    Instant createdAt = Instant.ofEpochMilli(row.getLong("created_at"));
    Instant expiresAt = Instant.ofEpochMilli(row.getLong("expires_at"));
    CommandState stored = CommandState.valueOf(row.getString("state"));
    boolean isOverdue = stored.isOpen() && !expiresAt.isAfter(Instant.now());
    Instant deliveredAt = Columns.instant(row, "delivered_at");
    Instant endedAt = isOverdue ? expiresAt : Columns.instant(row, "ended_at");
    String reason = row.getString("reason");
    String code = row.getString("result_code");
    int resultFormat = row.getInt("result_format");
    byte[] result = row.getBytes("result");
    String resultKey = row.getString("result_sealed_under");
    Supplier<String> name = () -> "Command " + StoredCommand.hex(id) + " of " + Text.quote(device);
    return vaults -> {
      Vault contentVault = vaults.apply(contentKey);
      Vault resultVault = resultKey == null ? null : vaults.apply(resultKey);
      Instruction instruction = new Instruction(method, null, new Payload(-1, new byte[0]));
      DeviceResult answer = null;
      String damage = null;
      try {
        String place = placeOf(device, id, expiresAt, method, format);
        byte[] opened = contentVault.open(() -> content, place, name);
        if (resultVault != null) {
          byte[] bytes =
              resultVault.open(() -> result, placeOfResult(device, id, code, resultFormat), name);
          answer = new DeviceResult(code, new Payload(resultFormat, bytes));
        }
        instruction = instructionIn(ByteBuffer.wrap(opened), method, format);
      } catch (UnavailableException e) {
        damage = e.getMessage();
      }
      return new StoredCommand(
          id,
          device,
          key,
          replyTo,
          instruction,
          createdAt,
          expiresAt,
          isOverdue ? CommandState.EXPIRED : stored,
          deliveredAt,
          endedAt,
          reason,
          answer,
          damage);
    };
  }

  private static Instruction instructionIn(
      ByteBuffer content, @Nullable String method, int format) {
    byte[] path = new byte[content.getShort()];
    byte[] payload = new byte[content.get(path).remaining()];
    content.get(payload);
    return new Instruction(
        method, method == null ? null : new String(path, UTF_8), new Payload(format, payload));
  }

  static byte[] seal(StoredCommand command, Vault vault) {
    Instruction it = command.instruction();
    byte[] path = Objects.requireNonNullElse(it.path(), "").getBytes(UTF_8);
    byte[] payload = it.payload().bytes();
    ByteBuffer content = ByteBuffer.allocate(Short.BYTES + path.length + payload.length);
    content.putShort((short) path.length).put(path).put(payload);
    return vault.seal(
        content.array(),
        placeOf(
            command.device(),
            command.id(),
            command.expiresAt(),
            it.method(),
            it.payload().format()));
  }

  /** Call it inside a write. */
  void saveResult(String device, long id, DeviceResult result, Vault vault) {
    Payload payload = result.payload();
    database.update(
        "UPDATE commands SET result_code = ?, result_format = ?, result = ?, result_sealed_under = ? WHERE id = ?",
        result.code(),
        payload.format(),
        vault.seal(payload.bytes(), placeOfResult(device, id, result.code(), payload.format())),
        vault.sealingKey(),
        id);
  }

  /** With the expiry, so that someone who can write the database cannot give it a longer life. */
  private static String placeOf(
      String device, long id, Instant expiry, @Nullable String method, int format) {
    return "prisec-gateway-command-1/"
        + (id + "/" + expiry.toEpochMilli() + "/" + method + "/" + format + "/" + device);
  }

  private static String placeOfResult(String device, long id, @Nullable String code, int format) {
    return "prisec-gateway-result-1/" + id + "/" + code + "/" + format + "/" + device;
  }

  @Override
  public String name() {
    return "commands";
  }

  /** A row for each key that a device's commands need. */
  @Override
  public List<SealedRows.Row> page(String after) {
    return database.list(
        """
        WITH page AS (
          SELECT device, sealed_under, result_sealed_under FROM commands WHERE device IN (
            SELECT device FROM commands WHERE device > ? ORDER BY device LIMIT ?))
        SELECT device, sealed_under FROM page
        UNION SELECT device, result_sealed_under FROM page WHERE result_sealed_under IS NOT NULL
        ORDER BY 1
        """,
        (row, n) -> new SealedRows.Row(row.getString(1), row.getString(2)),
        after,
        PAGE);
  }

  /** One at a time, since a device's commands may come to many megabytes. */
  @Override
  public List<UnavailableException> reseal(List<String> devices, Vault vault) {
    List<UnavailableException> failures = new ArrayList<>();
    for (String device : devices) {
      for (long id : outdatedOf(device, vault.sealingKey())) {
        StoredCommand command =
            database
                .first("SELECT * FROM commands WHERE id = ?", SealedCommands::read, id)
                .map(it -> it.open(key -> vault))
                .orElse(null);
        if (command != null && command.damage() != null) {
          failures.add(new UnavailableException(command.damage()));
        } else if (command != null) {
          reseal(command, vault);
        }
      }
    }
    return failures;
  }

  private List<Long> outdatedOf(String device, String key) {
    return database.list(
        "SELECT id FROM commands WHERE device = ? AND (sealed_under <> ? OR result_sealed_under <> ?)",
        (row, n) -> row.getLong(1),
        device,
        key,
        key);
  }

  private void reseal(StoredCommand command, Vault vault) {
    database.update(
        "UPDATE commands SET content = ?, sealed_under = ? WHERE id = ?",
        seal(command, vault),
        vault.sealingKey(),
        command.id());
    if (command.result() != null) {
      saveResult(command.device(), command.id(), command.result(), vault);
    }
  }
}
