import org.jspecify.annotations.NullMarked;

/**
 * Turns profiles and benchmark results into one self-contained page, and CSV. It serves the {@code
 * prisec} command, and is not public API: any release may change its classes.
 */
@NullMarked
module org.ubipri.prisec.report {
  requires transitive org.ubipri.prisec;
  requires com.fasterxml.jackson.core;
  requires com.samskivert.jmustache;
  requires org.ubipri.prisec.tables;

  exports org.ubipri.prisec.report;

  opens org.ubipri.prisec.report.internal.layout to
      com.samskivert.jmustache;
}
