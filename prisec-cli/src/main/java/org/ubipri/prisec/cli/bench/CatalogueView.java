package org.ubipri.prisec.cli.bench;

import java.io.PrintWriter;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.literature.catalogue.Catalogue;
import org.ubipri.prisec.literature.catalogue.Entry;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Shows a suite's ciphers. */
final class CatalogueView {
  private CatalogueView() {}

  static JsonNode json(Catalogue ciphers) {
    return JsonOutput.array(ciphers.entries(), CatalogueView::json);
  }

  private static ObjectNode json(Entry entry) {
    return JsonOutput.object()
        .put("name", entry.name())
        .put("blockBits", entry.blockBits())
        .put("keyBits", entry.keyBits())
        .put("tagBits", entry.tagBits())
        .put("rounds", entry.rounds())
        .put("structure", entry.structure())
        .put("language", entry.implementation().language())
        .put("implementation", entry.implementation().toString())
        .put("standing", entry.standing())
        .put("note", entry.note());
  }

  static void print(Catalogue ciphers, PrintWriter out) {
    Table table =
        new Table(
                "Cipher",
                "Block",
                "Key",
                "Tag",
                "Rounds",
                "Structure",
                "Language",
                "Code",
                "Standing")
            .alignRight(1, 2, 3, 4);
    for (Entry entry : ciphers.entries()) {
      table.row(
          entry.name(),
          entry.blockBits(),
          entry.keyBits(),
          entry.isAuthenticated() ? entry.tagBits() : "-",
          entry.rounds(),
          entry.structure(),
          entry.implementation().language(),
          entry.implementation(),
          entry.standing());
    }
    table.print(out);
    out.println();
    out.println("Sizes are in bits.");
    SuiteView.printCaveats(ciphers.entries(), out);
  }
}
