package org.ubipri.prisec.internal.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.TextFiles;
import org.ubipri.prisec.internal.text.Text;

/** Reads strict JSON into {@link JsonValue}s. Every error names the file, line and column. */
public final class Json {
  private static final int MAX_DEPTH = 32;

  /** Each takes a hundred times its text in memory. The largest shipped profile has 6,000. */
  private static final int MAX_VALUES = 200_000;

  /** A value's path serves only its messages, and is repeated in each value below it. */
  static final int MAX_PATH_LENGTH = 120;

  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
          .build();

  private final JsonParser parser;
  private final String source;
  private int values;

  private Json(JsonParser parser, String source) {
    this.parser = parser;
    this.source = Text.printable(source);
  }

  public static JsonValue read(Path file) {
    return parse(TextFiles.read(file), file.toString());
  }

  /** Parses one JSON value; errors call the text by the name of its source. */
  public static JsonValue parse(String text, String source) {
    if (text.length() > TextFiles.MAX_MEBIBYTES << 20) {
      throw new InvalidInputException(
          Text.printable(source) + ": the text is over " + TextFiles.MAX_MEBIBYTES + " MiB.");
    }
    try (JsonParser parser = FACTORY.createParser(TextFiles.withoutMark(text))) {
      return new Json(parser, source).document();
    } catch (IOException e) {
      throw new UncheckedIOException("Reading a string cannot fail", e);
    }
  }

  private JsonValue document() throws IOException {
    try {
      if (parser.nextToken() == null) {
        throw new Place(source, 1, 1).error("the file is empty; it should hold JSON.");
      }
      JsonValue root = value("", tokenPlace());
      if (parser.nextToken() != null) {
        throw tokenPlace().error("more text follows the end of the JSON value.");
      }
      return root;
    } catch (StreamConstraintsException e) {
      throw placeOf(parser.currentLocation())
          .error("the nesting depth is over " + MAX_DEPTH + ", or a number or key is too long.");
    } catch (JsonProcessingException e) {
      throw syntaxError(e);
    }
  }

  private JsonValue value(String wholePath, Place keyPlace) throws IOException {
    Place place = tokenPlace();
    if (++values > MAX_VALUES) {
      throw place.error("the file has more than " + MAX_VALUES + " values.");
    }
    String path = wholePath.substring(0, Math.min(wholePath.length(), MAX_PATH_LENGTH + 1));
    Object content =
        switch (parser.currentToken()) {
          case START_OBJECT -> members(path);
          case START_ARRAY -> elements(path);
          case VALUE_STRING -> parser.getText();
          case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
              new JsonValue.Numeral(parser.getNumberValue(), parser.getText());
          case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
          default -> null;
        };
    return new JsonValue(content, path, place, keyPlace);
  }

  private JsonValue.Members members(String path) throws IOException {
    Map<String, JsonValue> members = new LinkedHashMap<>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String key = parser.currentName();
      Place keyPlace = tokenPlace();
      if (members.containsKey(key)) {
        throw keyPlace.error("the key " + Text.quote(key) + " appears twice. Remove one.");
      }
      parser.nextToken();
      members.put(key, value(path.isEmpty() ? key : path + "." + key, keyPlace));
    }
    return new JsonValue.Members(members);
  }

  private JsonValue.Elements elements(String path) throws IOException {
    List<JsonValue> elements = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      elements.add(value(path + "[" + elements.size() + "]", tokenPlace()));
    }
    return new JsonValue.Elements(List.copyOf(elements));
  }

  private InvalidInputException syntaxError(JsonProcessingException e) {
    JsonLocation location = e.getLocation() != null ? e.getLocation() : parser.currentLocation();
    String cause = causeOf(String.valueOf(e.getOriginalMessage()));
    return placeOf(location).error("not valid JSON: " + cause + ".");
  }

  /** Drops Jackson's advice to programmers, and its echo of bare words, which may be secrets. */
  public static String causeOf(String message) {
    if (message.startsWith("Unexpected end-of-input")) {
      return "the text ends too early; a closing bracket or quote is missing";
    }
    if (message.startsWith("Unrecognized token") || message.startsWith("Non-standard token")) {
      return "expected a value; text needs double quotes, and numbers must be finite";
    }
    if (message.matches("(?s)Unexpected character \\('\\d.*to start field name")) {
      return "expected a key in double quotes; a number takes a decimal point, and no comma";
    }
    if (message.matches("(?s)Unexpected character \\('[]}]'.*(a (valid )?value|field name).*")) {
      return "a value is missing here, or a comma before this bracket is one too many";
    }
    if (message.contains("(non-standard) comment")) {
      return "comments are not allowed";
    }
    return Text.printable(
        message.replaceAll("(?s) \\(code [^)]*\\)|(, from `|: enable `| \\(for \\w+ start).*", ""));
  }

  private Place tokenPlace() {
    return placeOf(parser.currentTokenLocation());
  }

  private Place placeOf(JsonLocation location) {
    return new Place(source, location.getLineNr(), location.getColumnNr());
  }
}
