package org.ubipri.prisec.e2e.manual;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.HtmlBlock;
import org.commonmark.node.IndentedCodeBlock;
import org.commonmark.node.Node;

/**
 * What a page has its reader do. A code block holds commands unless it is fenced as another
 * language, or follows one of these comments:
 *
 * <ul>
 *   <li>{@code not run: REASON}, for commands that CI cannot run;
 *   <li>{@code file: PATH}, for a file that the reader saves;
 *   <li>{@code prints}, for lines in the output of the command before it.
 * </ul>
 *
 * <p>The comment {@code first: COMMAND} does what the prose asks for. A command that is meant to
 * fail ends in {@code # exits with N}.
 */
sealed interface Step {
  Pattern MARK = Pattern.compile("(?s)<!--\\s*(not run: |file: |first: |prints|from )(.*?)-->\\s*");
  Set<String> SHELLS = Set.of("", "sh", "bash", "shell", "zsh", "console");

  record Run(String place, String command) implements Step {}

  record NotRun(String place, String command) implements Step {}

  record Save(String path, String text) implements Step {}

  record Prints(String place, String text) implements Step {}

  static List<Step> of(Page page) {
    List<Step> steps = new ArrayList<>();
    for (Node node : page.nodes(Node.class).toList()) {
      if (node instanceof HtmlBlock) {
        Mark mark = Mark.of(page, node);
        if (mark.kind().equals("first: ")) {
          steps.add(new Run(page.placeOf(node), mark.text()));
        }
      } else if (node instanceof IndentedCodeBlock block) {
        steps.addAll(ofBlock(page, block, block.getLiteral(), true));
      } else if (node instanceof FencedCodeBlock block) {
        steps.addAll(ofBlock(page, block, block.getLiteral(), SHELLS.contains(block.getInfo())));
      }
    }
    return steps;
  }

  private static List<? extends Step> ofBlock(Page page, Node block, String text, boolean shell) {
    Mark mark = Mark.of(page, block.getPrevious());
    String place = page.placeOf(block);
    List<String> commands =
        text.replaceAll("\\\\\n|(?<=\\|)\n", "").lines().filter(it -> !it.isBlank()).toList();
    return switch (mark.kind()) {
      case "file: " -> List.of(new Save(mark.text(), text));
      case "prints" -> List.of(new Prints(place, text));
      case "not run: " -> commands.stream().map(it -> new NotRun(place, it)).toList();
      default -> shell ? commands.stream().map(it -> new Run(place, it)).toList() : List.of();
    };
  }

  record Mark(String kind, String text) {
    static Mark of(Page page, Node node) {
      if (!(node instanceof HtmlBlock html && html.getLiteral().strip().startsWith("<!--"))) {
        return new Mark("", "");
      }
      Matcher mark = MARK.matcher(html.getLiteral().strip());
      if (!mark.matches() || mark.group(1).equals("prints") != mark.group(2).isBlank()) {
        throw new AssertionError(page.placeOf(node) + " is none of the marks that Step lists.");
      }
      return new Mark(mark.group(1), mark.group(2).strip());
    }
  }
}
