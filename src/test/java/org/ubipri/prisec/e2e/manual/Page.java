package org.ubipri.prisec.e2e.manual;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.Node;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;

/** A page of the manual, as GitHub reads it. */
record Page(Path file, Node document) {
  static final Path ROOT = Path.of(System.getProperty("prisec.root")).normalize();

  static List<Page> all() {
    try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
      Stream<Path> readmes =
          Stream.of("", "examples", "prisec-device")
              .map(it -> ROOT.resolve(it).resolve("README.md"));
      return Stream.concat(readmes, docs.filter(it -> it.toString().endsWith(".md")).sorted())
          .map(Page::read)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Page read(Path file) {
    try {
      return of(file, Files.readString(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Page of(Path file, String text) {
    Parser parser =
        Parser.builder()
            .extensions(List.of(TablesExtension.create()))
            .includeSourceSpans(IncludeSourceSpans.BLOCKS_AND_INLINES)
            .build();
    return new Page(file, parser.parse(text));
  }

  /** In the order of the text. */
  <T extends Node> Stream<T> nodes(Class<T> type) {
    return below(document).filter(type::isInstance).map(type::cast);
  }

  static Stream<Node> below(Node parent) {
    return Stream.iterate(parent.getFirstChild(), Objects::nonNull, Node::getNext)
        .flatMap(child -> Stream.concat(Stream.of(child), below(child)));
  }

  String placeOf(Node node) {
    return this + ":" + (node.getSourceSpans().get(0).getLineIndex() + 1);
  }

  @Override
  public String toString() {
    return ROOT.relativize(file).toString();
  }
}
