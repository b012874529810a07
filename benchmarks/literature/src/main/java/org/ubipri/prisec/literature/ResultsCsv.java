package org.ubipri.prisec.literature;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.internal.table.CsvWriter;
import org.ubipri.prisec.literature.catalogue.Entry;
import org.ubipri.prisec.literature.catalogue.Suite;
import org.ubipri.prisec.literature.lab.Figure;
import org.ubipri.prisec.literature.lab.Series;
import org.ubipri.prisec.literature.study.Study;

/** Writes a results file, which docs/report.md defines. */
final class ResultsCsv {
  private static final MathContext VALUE_DIGITS = new MathContext(9);
  private static final MathContext SPREAD_DIGITS = new MathContext(2);
  private static final List<Object> NO_TRAITS = Collections.nCopies(7, "");

  private ResultsCsv() {}

  static String of(Suite suite, List<Series> series) {
    CsvWriter csv =
        new CsvWriter(
            ("suite,platform,cipher,language,implementation,metric,bytes,value,unit,spread,origin,"
                    + "source,reference,standing,structure,key_bits,block_bits,tag_bits,rounds,note")
                .split(",", -1));
    for (Series one : series) {
      for (Figure figure : one.figures()) {
        List<@Nullable Object> cells = new ArrayList<>();
        cells.addAll(List.of(suite, one.platform(), one.cipher(), one.language()));
        cells.addAll(List.of(one.implementation(), figure.metric()));
        cells.add(figure.bytes() == 0 ? null : figure.bytes());
        cells.addAll(List.of(new BigDecimal(figure.value(), VALUE_DIGITS), figure.unit()));
        cells.add(figure.spread() == 0 ? null : new BigDecimal(figure.spread(), SPREAD_DIGITS));
        cells.addAll(List.of(figure.origin(), figure.source()));
        cells.add(Study.of(suite).isReference(one) ? "yes" : null);
        cells.addAll(one.entry().map(entry -> traits(entry, one.check())).orElse(NO_TRAITS));
        csv.row(cells);
      }
    }
    return csv.toString();
  }

  private static List<Object> traits(Entry entry, String check) {
    return List.of(
        entry.standing(),
        entry.structure(),
        entry.keyBits(),
        entry.blockBits(),
        entry.tagBits(),
        entry.rounds(),
        "Checked: " + check + (entry.note().isEmpty() ? "" : ". " + entry.note()));
  }
}
