package org.ubipri.prisec.gateway.devices;

import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import org.ubipri.prisec.SealedHeader;
import org.ubipri.prisec.error.CannotOpenException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.gateway.keys.SealedRows;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.internal.table.Row;

/** The devices' secrets, as the keyring is concerned with them. */
public record SealedSecrets(Database database, DeviceTable devices) implements SealedRows {
  private static final int SAMPLE = 10;
  private static final int PAGE = 2000;

  /** Fails if the keys are not those of this database, which would shut every device out. */
  public void requireOpenedBy(Keys keys) {
    database.change(
        () -> {
          database.allowPauses();
          Vault vault = keys.vault();
          List<Device> sample = devices.page(null, "", SAMPLE);
          List<UnavailableException> failures = forEachOpened(sample, vault, device -> {});
          if (!sample.isEmpty() && failures.size() == sample.size()) {
            throw failures.get(0);
          }
        });
  }

  @Override
  public String name() {
    return "secrets";
  }

  @Override
  public List<Row> page(String after) {
    return database.list(
        "SELECT id, sealed_secret FROM devices WHERE id > ? ORDER BY id LIMIT ?",
        (row, n) -> new Row(row.getString(1), keyOf(row.getString(2))),
        after,
        PAGE);
  }

  /** Empty if the secret is damaged. */
  public static String keyOf(String sealed) {
    try {
      return SealedHeader.of(Base64.getDecoder().decode(sealed)).keyId();
    } catch (CannotOpenException | IllegalArgumentException e) {
      return "";
    }
  }

  @Override
  public List<UnavailableException> reseal(List<String> ids, Vault vault) {
    List<List<?>> rows = new ArrayList<>();
    List<UnavailableException> failures =
        forEachOpened(
            devices.withIds(ids),
            vault,
            device -> rows.add(List.of(device.credential().sealed(), device.id())));
    database.updateEach("UPDATE devices SET sealed_secret = ? WHERE id = ?", rows, row -> row);
    return failures;
  }

  /** Hands over each device whose secret opens, sealed anew. */
  private static List<UnavailableException> forEachOpened(
      List<Device> all, Vault vault, Consumer<Device> action) {
    List<UnavailableException> failures = new ArrayList<>();
    for (Device device : all) {
      try {
        action.accept(device.resealed(vault, vault));
      } catch (UnavailableException e) {
        failures.add(e);
      }
    }
    return failures;
  }
}
