package org.ubipri.prisec.comparison;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.Cipher.Family;
import org.ubipri.prisec.comparison.Cell.Task;
import org.ubipri.prisec.internal.backend.Backend;
import org.ubipri.prisec.internal.backend.Backends;

/** Each of PRISEC's backends by itself: the source of their built-in estimates. */
final class BackendReport implements Report {
  static final String NAME = "backends";

  private final Backends backends = Work.loadBackends();

  @Override
  public List<Cipher> ciphers() {
    return Arrays.stream(Family.values())
        .flatMap(
            family -> Arrays.stream(Cipher.values()).filter(c -> c.family() == family).limit(1))
        .toList();
  }

  @Override
  public List<Cell> cells(Cipher cipher) {
    return backends.available(cipher).stream().flatMap(b -> cells(b).stream()).toList();
  }

  private static List<Cell> cells(Backend backend) {
    return List.of(
        new Cell(backend.name(), Task.SEAL_WITH_AAD, 64),
        new Cell(backend.name(), Task.SEAL_WITH_AAD, 1 << 10),
        new Cell(backend.name(), Task.SEAL_WITH_AAD, 16 << 10),
        new Cell(backend.name(), Task.FIRST_SEAL, 64));
  }

  @Override
  public String render(Map<Cipher, Map<Cell, Double>> nanos) {
    StringBuilder table =
        new StringBuilder("Nanoseconds for one seal with 25 bytes of associated data\n\n");
    table.append(
        Report.header("Cipher", "Backend", "64 B", "1 KiB", "16 KiB", "New key, 64 B, close"));
    nanos.forEach(
        (cipher, measured) -> {
          for (Backend backend : backends.available(cipher)) {
            List<String> row = new ArrayList<>(List.of(cipher.toString(), backend.name()));
            for (Cell cell : cells(backend)) {
              row.add(String.format(Locale.ROOT, "%,.0f", requireNonNull(measured.get(cell))));
            }
            table.append(Report.row(row));
          }
        });
    return table.toString();
  }
}
