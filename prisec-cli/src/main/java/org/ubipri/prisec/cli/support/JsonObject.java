package org.ubipri.prisec.cli.support;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object to print, with its keys in the order they were added. An empty {@code Optional}
 * becomes null, and a value of a type that JSON lacks becomes its {@code toString}.
 */
public final class JsonObject {
  private final Map<String, Object> members = new LinkedHashMap<>();

  public JsonObject with(String key, @Nullable Object value) {
    members.put(key, value == null ? Optional.empty() : value);
    return this;
  }

  @Override
  public String toString() {
    return format(this);
  }

  static String format(Object value) {
    StringWriter text = new StringWriter();
    print(value, new PrintWriter(text));
    return text.toString();
  }

  /** An {@link Iterator} becomes an array, and is printed as it is read. */
  static void print(Object value, PrintWriter text) {
    Separators separators =
        Separators.createDefaultInstance()
            .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
            .withArrayEmptySeparator("");
    DefaultPrettyPrinter layout = new DefaultPrettyPrinter(separators);
    layout.indentArraysWith(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
    try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
      // A list that a failure cuts short must not look whole.
      json.disable(JsonGenerator.Feature.AUTO_CLOSE_JSON_CONTENT);
      json.disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET);
      write(value, json.setPrettyPrinter(layout));
    } catch (IOException e) {
      throw new UncheckedIOException("A PrintWriter throws nothing", e);
    }
  }

  private static void write(Object value, JsonGenerator json) throws IOException {
    if (value instanceof JsonObject object) {
      json.writeStartObject();
      for (Map.Entry<String, Object> member : object.members.entrySet()) {
        json.writeFieldName(member.getKey());
        write(member.getValue(), json);
      }
      json.writeEndObject();
    } else if (value instanceof Collection<?> elements) {
      write(elements.iterator(), json);
    } else if (value instanceof Iterator<?> elements) {
      json.writeStartArray();
      while (elements.hasNext()) {
        write(elements.next(), json);
      }
      json.writeEndArray();
    } else if (value instanceof Optional<?> optional) {
      if (optional.isPresent()) {
        write(optional.get(), json);
      } else {
        json.writeNull();
      }
    } else if (value instanceof Number || value instanceof Boolean) {
      json.writeObject(value);
    } else {
      json.writeString(value.toString());
    }
  }
}
