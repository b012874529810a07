package org.ubipri.prisec.gateway.devices.sheet;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.own.HexCell;
import org.ubipri.prisec.gateway.devices.own.OwnKeys;
import org.ubipri.prisec.gateway.devices.own.TypedKeys;
import org.ubipri.prisec.internal.table.Column;
import org.ubipri.prisec.internal.table.Row;
import org.ubipri.prisec.internal.table.Sheet;
import org.ubipri.prisec.internal.text.Redaction;
import org.ubipri.prisec.internal.text.Spelling;
import org.ubipri.prisec.internal.text.Text;

/**
 * The columns of a sheet that hold its devices' own keys. No message repeats one of their cells.
 */
final class KeyColumns {
  private static final String OWN_KEYS = "own_keys";
  private static final List<String> HEX =
      List.of("master_secret", "master_salt", "sender_id", "recipient_id", "id_context", "psk_hex");

  static final List<Column> COLUMNS =
      Stream.concat(HEX.stream(), Stream.of("server_sequence_number", "psk_identity", "psk_text"))
          .map(name -> Column.optional(name, "oscore " + name, "dtls " + name, name + " hex"))
          .toList();

  /** What says whether a row is meant to have keys. */
  static final Column INTENT = Column.optional(OWN_KEYS);

  private static final Pattern BETWEEN_WORDS = Pattern.compile("\\P{L}+|(?<=\\p{Ll})(?=\\p{Lu})");

  private static final Pattern KEY_WORD =
      Pattern.compile(
          ".*(secret|passw|passphrase|psk|credential|schlüssel).*|.*keys?(hex|text)?|key(value|data|material)|pwd?|pass(code)?|.*salt|senhas?|chaves?|segredos?|claves?|contraseñas?|kennwort|clés?");

  /** Left unread beside OSCORE's keys, one of these would make the gateway derive other keys. */
  private static final Pattern PARAMETER_WORD =
      Pattern.compile("alg(o|orithm)?|aead|hkdf|context|ctx|kid|sender|recipient|ssn|seq(uence)?");

  private static final Pattern KEY_CELL = Pattern.compile("(0[xX])?\\p{XDigit}{32,}");

  /** A column with one of these in its heading can have such cells for another reason. */
  private static final Pattern NAME_WORD =
      Pattern.compile("(uu|gu|[ue])?id|serial|sn|hash|sha|md|digest|checksum|fingerprint|commit");

  /** What a column's cells show together. */
  private static final class Evidence {
    boolean isText;
    int longest;
  }

  private final Sheet sheet;
  private final boolean arePresent;
  private final Map<String, Evidence> evidence = new HashMap<>();

  /** The headings of the ignored columns that could hold keys under a name of their own. */
  private final Set<String> doubtful;

  /** Refuses a sheet with a column that looks like keys, and would not be read. */
  KeyColumns(Sheet sheet) {
    this.sheet = sheet;
    this.arePresent = COLUMNS.stream().anyMatch(it -> has(it.name()));
    sheet.unknownHeadings().forEach(this::requireNoKeys);
    this.doubtful =
        sheet.unknownHeadings().stream()
            .filter(it -> wordsOf(it).stream().noneMatch(NAME_WORD.asMatchPredicate()))
            .collect(Collectors.toSet());
    HEX.stream().filter(this::has).forEach(column -> evidence.put(column, new Evidence()));
    if (!evidence.isEmpty()) {
      sheet.forEach(this::observe);
    }
  }

  private boolean has(String column) {
    return sheet.heading(column).isPresent();
  }

  private static List<String> wordsOf(String heading) {
    return BETWEEN_WORDS.splitAsStream(heading).map(Column::key).toList();
  }

  private void requireNoKeys(String heading) {
    for (String word : wordsOf(heading)) {
      if (KEY_WORD.matcher(word).matches()
          || Spelling.isClose(word, "secret")
          || Spelling.isClose(word, "password")
          || (has("master_secret") && PARAMETER_WORD.matcher(word).matches())) {
        throw sheet.error(
            "the column %s looks like keys or their parameters, and would not be read. Name it cipher or one of %s; or, if it is neither, name it otherwise."
                .formatted(
                    Text.quote(Redaction.hideKeys(heading)),
                    COLUMNS.stream().map(Column::name).collect(Collectors.joining(", "))));
      }
    }
  }

  private void observe(Row row) {
    try {
      evidence.forEach(
          (column, seen) -> {
            String cell = row.text(column);
            seen.isText |= HexCell.wasKeptAsText(cell);
            seen.longest = Math.max(seen.longest, HexCell.plainLength(cell));
          });
    } catch (InvalidInputException reportedInItsTurn) {
      // Its cells may have shifted, and say nothing about their columns.
    }
  }

  /**
   * A row's keys, or null if the gateway is to make its secret. Call it before anything quotes
   * another cell: once the keys are found in their place, no other cell is a key that has slipped.
   */
  @Nullable TypedKeys keysIn(Row row) {
    TypedKeys typed =
        new TypedKeys(
            row.text("master_secret"),
            row.text("master_salt"),
            has("sender_id") ? row.text("sender_id") : null,
            has("recipient_id") ? row.text("recipient_id") : null,
            row.text("id_context"),
            row.text("server_sequence_number"),
            row.text("psk_identity"),
            row.text("psk_hex"),
            row.exactText("psk_text"));
    try {
      return isMeantToHaveKeys(row) ? checked(typed, row) : null;
    } catch (InvalidInputException e) {
      throw row.error(String.valueOf(e.getMessage()));
    }
  }

  private boolean isMeantToHaveKeys(Row row) {
    boolean hasAny = arePresent && COLUMNS.stream().anyMatch(it -> !row.text(it.name()).isEmpty());
    String intent = row.text(OWN_KEYS).toLowerCase(Locale.ROOT);
    requireNoStrayKey(row, !hasAny && intent.isEmpty());
    if (!List.of("", "yes", "no").contains(intent)) {
      throw new InvalidInputException("own_keys must be yes, no or empty.");
    } else if (hasAny && intent.equals("no")) {
      throw new InvalidInputException("It has keys, but own_keys says no.");
    } else if (!hasAny && (intent.equals("yes") || (intent.isEmpty() && arePresent))) {
      throw new InvalidInputException(
          "Its keys are missing. If the gateway is to make its secret, say no in a column own_keys.");
    }
    return hasAny;
  }

  private void requireNoStrayKey(Row row, boolean wouldGetASecretUnasked) {
    for (int i = 0; i < Math.min(row.cells().size(), sheet.headings().size()); i++) {
      String heading = sheet.headings().get(i);
      if ((heading.isEmpty() || (wouldGetASecretUnasked && doubtful.contains(heading)))
          && KEY_CELL.matcher(row.cells().get(i)).matches()) {
        throw new InvalidInputException(
            heading.isEmpty()
                ? "Cell " + (i + 1) + " looks like a key, and its column has no heading."
                : "Its cell under %s looks like a key, and would not be read. Name that column master_secret or psk_hex; or, if it is no key, say no in a column own_keys."
                    .formatted(Text.quote(Redaction.hideKeys(heading))));
      }
    }
  }

  private TypedKeys checked(TypedKeys typed, Row row) {
    for (String column : List.of("psk_identity", "psk_text")) {
      String text = row.text(column);
      HexCell.requireUndamagedText(column, text);
      if (sheet.isEncodingGuessed() && !text.chars().allMatch(it -> it < 0x80)) {
        throw new InvalidInputException(
            column
                + " is not ASCII, and the file does not say what its bytes mean. Save it as CSV in UTF-8.");
      }
    }
    OwnKeys.check(typed, null);
    evidence.forEach(
        (column, seen) -> {
          if (!seen.isText) {
            HexCell.requireBeyondDoubt(column, row.text(column), seen.longest);
          }
        });
    return typed;
  }

  static String intentOf(Device device) {
    return device.credential().isOwn() ? "yes" : "no";
  }
}
