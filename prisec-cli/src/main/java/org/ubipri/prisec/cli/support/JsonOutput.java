package org.ubipri.prisec.cli.support;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Collection;
import java.util.function.Function;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.PrettyPrinter;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.ser.std.ToStringSerializer;

/** What {@code --json} prints: a tree, or records as the admin API gives them. */
public final class JsonOutput {
  private static final class Layout extends ObjectWriteContext.Base {
    @Override
    public PrettyPrinter getPrettyPrinter() {
      return new DefaultPrettyPrinter(
              Separators.createDefaultInstance()
                  .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                  .withArrayEmptySeparator(""))
          .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
    }
  }

  private JsonOutput() {}

  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  public static <T> ArrayNode array(Collection<T> items, Function<T, JsonNode> toJson) {
    return JsonNodeFactory.instance.arrayNode().addAll(items.stream().map(toJson).toList());
  }

  public static ArrayNode strings(Collection<?> items) {
    return array(items, item -> JsonNodeFactory.instance.stringNode(item.toString()));
  }

  /** An iterator becomes an array, and is printed as it is read. */
  static void print(Object value, PrintWriter out) {
    JsonFactory factory =
        JsonFactory.builder()
            // A list that a failure cuts short must not look whole.
            .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT, StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build();
    try (JsonGenerator json = factory.createGenerator(new Layout(), out)) {
      if (value instanceof JsonNode tree) {
        // A mapper takes long to start, which a short command would show.
        var tokens = tree.traverse(ObjectReadContext.empty());
        tokens.nextToken();
        json.copyCurrentStructure(tokens);
      } else {
        JsonMapper.builder()
            .addModule(new SimpleModule().addSerializer(Path.class, ToStringSerializer.instance))
            .disable(SerializationFeature.WRAP_EXCEPTIONS)
            .build()
            .writeValue(json, value);
      }
    }
    out.println();
  }
}
