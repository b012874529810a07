package org.ubipri.prisec.report.internal.layout;

import java.util.Optional;
import org.ubipri.prisec.report.internal.study.Figure;
import org.ubipri.prisec.report.internal.study.Series;
import org.ubipri.prisec.report.internal.study.Unit;

/**
 * A table's cell. A number can only be shown as a {@link Fact}, so it never loses its marks.
 *
 * @param detail a second, smaller line
 * @param style CSS classes
 */
public record Cell(String text, String detail, String style, Optional<Fact> fact) {
  public static final Cell MISSING = new Cell("–", "", "number missing", Optional.empty());

  public static Cell words(String text) {
    return new Cell(text, "", "words", Optional.empty());
  }

  public static Cell of(Series series, Figure figure) {
    return of(new Fact(series.cipher(), "", figure));
  }

  public static Cell of(Fact fact) {
    String style = fact.figure().evidence().isEstimate() ? "number estimate" : "number";
    return new Cell(marked(fact.figure()), "", style, Optional.of(fact));
  }

  /** The amount with its unit, and with the marks that the page's key explains. */
  public static String marked(Figure figure) {
    return marked(figure, figure.measure().unit().format(figure.value()));
  }

  private static String marked(Figure figure, String amount) {
    String mark =
        switch (figure.evidence().fit()) {
          case EXACT -> "";
          case INTERPOLATED -> " ‡";
          case EXTRAPOLATED -> " †";
        };
    return (figure.evidence().isEstimate() ? "≈ " : "") + amount + mark;
  }

  /** Leaves the unit out, for a table whose title gives it. */
  public Cell in(Unit.Scale scale) {
    Figure figure = fact.orElseThrow().figure();
    return new Cell(
        marked(figure, Unit.number(figure.value() / scale.factor())), detail, style, fact);
  }

  public Cell withDetail(String more) {
    String joined = detail.isEmpty() || more.isEmpty() ? detail + more : detail + " · " + more;
    return new Cell(text, joined, style, fact);
  }

  public Cell withSpread() {
    double spread = fact.orElseThrow().figure().spread();
    return withDetail(spread > 0 ? "±" + Unit.PERCENT.format(100 * spread) : "");
  }

  public Cell styled(String cssClass) {
    return new Cell(text, detail, style + " " + cssClass, fact);
  }

  /** Puts words first, and the number in the second line. */
  public Cell under(String words, String before, String after) {
    return new Cell(words, before + text + after, "words", fact);
  }

  boolean isNumber() {
    return style.startsWith("number");
  }

  Optional<String> origin() {
    return fact.map(it -> it.figure().evidence().label());
  }
}
