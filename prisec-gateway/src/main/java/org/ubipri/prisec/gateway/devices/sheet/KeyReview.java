package org.ubipri.prisec.gateway.devices.sheet;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.devices.KeyLedger;
import org.ubipri.prisec.gateway.devices.own.OwnKeys;
import org.ubipri.prisec.internal.table.Row;
import org.ubipri.prisec.internal.text.Text;

/** Checks rows' own keys against each other and the enrolled devices'. For one use. */
final class KeyReview {
  private static final Pattern HEX_KEY = Pattern.compile("(0[xX])?(\\p{XDigit}{2}){16,}");

  /** Rows of which the operator should hear, though they are enrolled. */
  private static final class Remark {
    private @Nullable String first;
    private int more;

    void add(String text) {
      more += first == null ? 0 : 1;
      first = first == null ? text : first;
    }

    Stream<String> with(String consequence) {
      String others =
          more == 0 ? "" : more == 1 ? " (and 1 more like it)" : " (and " + more + " more like it)";
      return Stream.ofNullable(first).map(it -> it + others + ". " + consequence);
    }
  }

  private final Roster roster;
  private final Remark shared = new Remark();
  private final Remark returning = new Remark();
  private final Remark hexAsText = new Remark();
  private Map<KeyLedger.Claim, String> holders = Map.of();
  private boolean anyResemblesAnExport;

  KeyReview(Roster roster) {
    this.roster = roster;
  }

  /** Looks up the next rows' keys together. */
  void prepare(List<OwnKeys> next) {
    holders =
        next.isEmpty()
            ? Map.of()
            : roster.holdersOf(
                next.stream().flatMap(it -> KeyLedger.claimsOf(it).stream()).toList());
  }

  void check(OwnKeys keys, Row row) {
    Map<KeyLedger.Claim, String> clashes = new LinkedHashMap<>();
    for (KeyLedger.Claim claim : KeyLedger.claimsOf(keys)) {
      OptionalInt earlier = roster.earlierLine(nameOf(claim), row.line());
      if (earlier.isPresent()) {
        clashes.put(claim, "line " + earlier.getAsInt());
      } else if (holders.containsKey(claim)) {
        clashes.put(claim, "the device " + Text.quote(holders.get(claim)));
      }
    }
    for (Map.Entry<KeyLedger.Claim, String> clash : clashes.entrySet()) {
      KeyLedger.Claim claim = clash.getKey();
      if (claim.isExclusive()) {
        throw new InvalidInputException(claim.clashWith(clash.getValue()));
      } else if (claim.kind() == KeyLedger.Claim.Kind.SENDER_ID) {
        shared.add("Line " + row.line() + " has the same sender_id as " + clash.getValue());
      } else {
        returning.add("Line " + row.line() + " has keys that this gateway has had before");
      }
    }
    if (HEX_KEY.matcher(row.text("psk_text")).matches()) {
      hexAsText.add("Line " + row.line() + " has a psk_text that looks like hexadecimal");
    }
    anyResemblesAnExport |= KeyLedger.resemblesAnExport(keys);
  }

  /** Call it after the last row. It gives the line and the cause of each further clash. */
  void finish(BiConsumer<Integer, String> problem) {
    if (anyResemblesAnExport) {
      roster.forEachExportedKey(
          (key, device) ->
              roster
                  .lineOf(nameOf(key))
                  .ifPresent(
                      line ->
                          problem.accept(line, key.clashWith("the device " + Text.quote(device)))));
    }
  }

  List<String> notes() {
    return Stream.of(
            shared.with(
                "Of the devices that share a sender id, one with an ID Context is found only if it sends that in each request."),
            returning.with(
                "The gateway's numbers go on above the earlier ones. If the keys were ended because they had leaked, rotate the device."),
            hexAsText.with(
                "Its characters are the key, and count for four bits each. If the bytes that they spell are meant, use psk_hex."))
        .flatMap(it -> it)
        .toList();
  }

  /** No device's id has a slash. */
  private static String nameOf(KeyLedger.Claim claim) {
    return claim.kind() + "/" + claim.value();
  }
}
