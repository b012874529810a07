package org.ubipri.prisec.internal.json;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.internal.text.Text;

/**
 * A JSON value that knows where it was written. Each accessor demands a type, and otherwise throws
 * an {@link InvalidInputException} with the place. Its own errors never quote a string's content.
 */
public final class JsonValue {
  private static final int MAX_LABEL_LENGTH = 2000;

  record Members(Map<String, JsonValue> byKey) {}

  record Elements(List<JsonValue> list) {}

  /** It keeps its digits, so that a rewrite does not round it. */
  record Numeral(Number value, String digits) {
    @Override
    public String toString() {
      return Text.brief(digits);
    }
  }

  private final @Nullable Object content;
  private final String path;
  private final Place place;
  private final Place keyPlace;

  JsonValue(@Nullable Object content, String path, Place place, Place keyPlace) {
    this.content = content;
    this.path = path;
    this.place = place;
    this.keyPlace = keyPlace;
  }

  /**
   * Checks a document's {@code schemaVersion}. Call it first, so that a newer file is reported as
   * newer rather than as misspelt.
   */
  public JsonValue requireSchemaVersion(int supported) {
    JsonValue version = get("schemaVersion");
    if (version.integer(0, Integer.MAX_VALUE) != supported) {
      throw version.error(
          "version " + version.content + " is unknown; this release reads " + supported + ".");
    }
    return this;
  }

  /** Demands an object with no keys but these, so that a misspelt setting cannot go unnoticed. */
  public JsonValue allowKeys(String... keys) {
    List<String> valid = List.of(keys);
    for (Map.Entry<String, JsonValue> member : members().entrySet()) {
      if (!valid.contains(member.getKey())) {
        String cause = Names.unknown("key", member.getKey(), valid).getMessage();
        throw member.getValue().keyPlace.error(prefix() + cause);
      }
    }
    return this;
  }

  /**
   * Returns this object with each key respelt as the {@code toString} of what it parses to. A key
   * that does not parse stays as it is, for {@link #allowKeys} to report.
   */
  public JsonValue withKeysParsedBy(Function<String, ?> parser) {
    Map<String, JsonValue> respelt = new LinkedHashMap<>();
    for (Map.Entry<String, JsonValue> member : members().entrySet()) {
      String key;
      try {
        key = String.valueOf(parser.apply(member.getKey()));
      } catch (InvalidInputException unknown) {
        key = member.getKey();
      }
      if (respelt.put(key, member.getValue()) != null) {
        throw member.getValue().keyPlace.error(prefix() + "'" + key + "' is given twice.");
      }
    }
    return new JsonValue(new Members(respelt), path, place, keyPlace);
  }

  public JsonValue get(String key) {
    JsonValue member = members().get(key);
    if (member == null) {
      throw error("the key '" + key + "' is missing.");
    }
    return member;
  }

  public Optional<JsonValue> find(String key) {
    return Optional.ofNullable(members().get(key));
  }

  public boolean has(String key) {
    return members().containsKey(key);
  }

  public boolean isObject() {
    return content instanceof Members;
  }

  public boolean isList() {
    return content instanceof Elements;
  }

  public boolean isNull() {
    return content == null;
  }

  /** An object's members, in the file's order. */
  public Map<String, JsonValue> members() {
    return Collections.unmodifiableMap(expect(Members.class, "an object").byKey());
  }

  public List<JsonValue> list() {
    return expect(Elements.class, "a list").list();
  }

  public List<JsonValue> nonEmptyList() {
    if (list().isEmpty()) {
      throw error("the list must not be empty.");
    }
    return list();
  }

  public String string() {
    return expect(String.class, "text in quotes");
  }

  /** Text that will be shown to people: not blank, and with control characters escaped. */
  public String label() {
    return label(MAX_LABEL_LENGTH);
  }

  public String label(int maxLength) {
    if (string().length() > maxLength) {
      throw error("the text has more than " + maxLength + " characters.");
    }
    if (string().isBlank()) {
      throw error("the text must not be empty.");
    }
    return Text.printable(string().strip());
  }

  /** Parses a string, and adds the place to the parser's error. */
  public <T> T as(Function<String, T> parser) {
    return parsed(string(), parser);
  }

  /** Like {@link #as}, for a value that may also be a whole number. */
  public <T> T asNameOrId(Function<String, T> parser) {
    return parsed(
        content instanceof Numeral id && id.value() instanceof Integer ? id.digits() : string(),
        parser);
  }

  private <T> T parsed(String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (InvalidInputException e) {
      throw error(String.valueOf(e.getMessage()));
    }
  }

  public boolean bool() {
    return expect(Boolean.class, "true or false");
  }

  public double number() {
    double number = expect(Numeral.class, "a number").value().doubleValue();
    if (!Double.isFinite(number)) {
      throw error("the number is too large.");
    }
    return number;
  }

  public double positive() {
    if (number() <= 0) {
      throw error("must be above zero, but is " + content + ".");
    }
    return number();
  }

  public int integer(int min, int max) {
    return (int) longInteger(min, max);
  }

  public long longInteger(long min, long max) {
    Number number = expect(Numeral.class, "a whole number").value();
    long whole = number.longValue();
    if ((double) whole != number.doubleValue() || whole < min || whole > max) {
      throw error(
          "must be a whole number from " + min + " to " + max + ", but is " + content + ".");
    }
    return whole;
  }

  /** Writes the value out again, for a file that is rewritten with parts that are not ours. */
  public void writeTo(JsonGenerator out) throws IOException {
    if (isObject()) {
      out.writeStartObject();
      for (Map.Entry<String, JsonValue> member : members().entrySet()) {
        out.writeFieldName(member.getKey());
        member.getValue().writeTo(out);
      }
      out.writeEndObject();
    } else if (isList()) {
      out.writeStartArray();
      for (JsonValue element : list()) {
        element.writeTo(out);
      }
      out.writeEndArray();
    } else if (content instanceof Numeral number) {
      out.writeNumber(number.digits());
    } else {
      out.writeObject(content);
    }
  }

  /** An error about this value, for the caller to throw. */
  public InvalidInputException error(String cause) {
    return place.error(prefix() + cause);
  }

  private String prefix() {
    return path.isEmpty() ? "" : Text.brief(path, Json.MAX_PATH_LENGTH) + ": ";
  }

  private <T> T expect(Class<T> type, String expected) {
    if (content != null && type.isInstance(content)) {
      return type.cast(content);
    }
    throw error("expected " + expected + ", but found " + kind() + ".");
  }

  private String kind() {
    if (content instanceof Members) {
      return "an object";
    }
    if (content instanceof Elements) {
      return "a list";
    }
    if (content instanceof Numeral) {
      return "a number";
    }
    return content instanceof String ? "text in quotes" : String.valueOf(content);
  }
}
