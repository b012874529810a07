package org.ubipri.prisec.e2e.manual;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.commonmark.ext.heading.anchor.IdGenerator;
import org.commonmark.node.Code;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.junit.jupiter.api.Test;

class LinksTest {
  @Test
  void everyLinkReachesItsFileAndHeading() {
    assertThat(Page.all().stream().flatMap(LinksTest::broken)).isEmpty();
  }

  @Test
  void theReadmeLinksEveryPage() {
    Page readme = Page.read(Page.ROOT.resolve("README.md"));
    assertThat(links(readme).map(link -> target(readme, link)))
        .containsAll(
            Page.all().stream()
                .filter(it -> it.toString().startsWith("docs"))
                .map(Page::file)
                .toList());
  }

  @Test
  void aBrokenLinkIsCaught() {
    String text = "[a](cli.md#client) [b](cli.md#gone) ![c](gone.png) [d](https://example.org)";
    assertThat(broken(Page.of(Page.ROOT.resolve("docs/x.md"), text)))
        .containsExactly("docs/x.md: cli.md#gone", "docs/x.md: gone.png");
  }

  private static Stream<String> broken(Page page) {
    return links(page).filter(link -> !reaches(page, link)).map(link -> page + ": " + link);
  }

  private static Stream<URI> links(Page page) {
    return Stream.concat(
            page.nodes(Link.class).map(Link::getDestination),
            page.nodes(Image.class).map(Image::getDestination))
        .map(URI::create)
        .filter(link -> !link.isAbsolute());
  }

  private static Path target(Page page, URI link) {
    return link.getPath().isEmpty()
        ? page.file()
        : page.file().resolveSibling(link.getPath()).normalize();
  }

  private static boolean reaches(Page page, URI link) {
    Path file = target(page, link);
    return Files.exists(file)
        && (link.getFragment() == null || anchors(Page.read(file)).contains(link.getFragment()));
  }

  private static List<String> anchors(Page page) {
    IdGenerator ids = IdGenerator.builder().build();
    return page.nodes(Heading.class)
        .map(heading -> Page.below(heading).map(LinksTest::textOf).collect(joining()))
        .map(ids::generateId)
        .toList();
  }

  private static String textOf(Node node) {
    if (node instanceof Code code) {
      return code.getLiteral();
    }
    return node instanceof Text text ? text.getLiteral() : "";
  }
}
