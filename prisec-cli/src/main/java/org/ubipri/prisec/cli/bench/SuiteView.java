package org.ubipri.prisec.cli.bench;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.literature.Results;
import org.ubipri.prisec.literature.catalogue.Entry;
import org.ubipri.prisec.literature.lab.Figure;
import org.ubipri.prisec.literature.lab.Series;
import org.ubipri.prisec.literature.study.Headline;
import tools.jackson.databind.node.ObjectNode;

/** Shows what a suite found, in the catalogue's order. Ranking is the report's job. */
record SuiteView(Results results, Path file, boolean hadCorpus) {

  ObjectNode json() {
    return JsonOutput.object()
        .put("suite", results.suite().toString())
        .put("out", file.toString())
        .set("series", JsonOutput.array(results.series(), SuiteView::json))
        .set("notes", JsonOutput.strings(results.notes()))
        .set("warnings", JsonOutput.strings(results.warnings()));
  }

  private static ObjectNode json(Series series) {
    return JsonOutput.object()
        .put("platform", series.platform())
        .put("cipher", series.cipher())
        .put("language", series.language())
        .put("implementation", series.implementation())
        .put("check", series.entry().map(unused -> series.check()).orElse(null))
        .set("figures", JsonOutput.array(series.figures(), SuiteView::json));
  }

  private static ObjectNode json(Figure figure) {
    return JsonOutput.object()
        .put("metric", figure.metric())
        .put("bytes", figure.bytes() == 0 ? null : figure.bytes())
        .put("value", figure.value())
        .put("unit", figure.unit())
        .put("spread", figure.spread())
        .put("origin", figure.origin().toString());
  }

  void print(PrintWriter out) {
    results.own().stream()
        .collect(groupingBy(Series::platform, LinkedHashMap::new, toList()))
        .forEach((platform, series) -> printPlatform(platform, series, out));
    results.notes().forEach(note -> out.println(Text.printable(note)));
    if (results.own().stream().map(Series::language).distinct().count() > 1) {
      out.println("Java and C figures compare implementations as much as ciphers.");
    }
    out.println(
        hadCorpus
            ? "A digest is of the answers that an earlier, checked build gave to fixed inputs."
            : "Published vectors were not at hand (--corpus). A digest shows that a cipher agrees"
                + " with an earlier, checked build.");
    printCaveats(results.own().stream().flatMap(it -> it.entry().stream()).toList(), out);
    out.println();
    out.println(Text.printable("Every figure is in " + file + ", which 'prisec report' reads."));
  }

  private void printPlatform(String platform, List<Series> all, PrintWriter out) {
    List<String> headings = new ArrayList<>(List.of("Cipher", "Language", "Built by"));
    int first = headings.size();
    List<Headline> columns = new ArrayList<>();
    for (Headline headline : results.headlines()) {
      Optional<Figure> any =
          all.stream().flatMap(it -> headline.figure().apply(it).stream()).findFirst();
      if (any.isPresent()) {
        headings.add(headline.heading() + ", " + any.get().unit());
        columns.add(headline);
      }
    }
    headings.add("Checked with");
    Table table =
        new Table(headings.toArray(String[]::new))
            .alignRight(IntStream.range(first, first + columns.size()).toArray());
    for (Series series : all) {
      List<String> cells =
          new ArrayList<>(List.of(series.cipher(), series.language(), series.implementation()));
      columns.forEach(
          it -> cells.add(it.figure().apply(series).map(SuiteView::number).orElse("-")));
      cells.add(series.check());
      table.row(cells.toArray());
    }
    out.println(results.suite() + " on " + platform);
    out.println();
    table.print(out);
    out.println();
  }

  private static String number(Figure figure) {
    double value = figure.value();
    boolean whole = value >= 100 || figure.unit().equals("B");
    return String.format(Locale.ROOT, whole ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
  }

  static void printCaveats(List<Entry> entries, PrintWriter out) {
    entries.stream()
        .filter(entry -> !entry.note().isEmpty())
        .collect(groupingBy(Entry::note, LinkedHashMap::new, toList()))
        .forEach(
            (note, some) -> {
              String names = Names.join(some.stream().map(Entry::name).distinct().toList());
              out.println(Text.printable(note + " (" + names + ")."));
            });
  }
}
