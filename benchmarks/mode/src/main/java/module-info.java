import org.jspecify.annotations.NullMarked;

/** Benchmark mode: measures the ciphers on this machine and writes its profile. */
@NullMarked
module org.ubipri.prisec.bench {
  requires transitive org.jspecify;
  requires transitive org.ubipri.prisec;
  requires java.management;
  requires org.ubipri.prisec.tables;
  requires tools.jackson.databind;

  exports org.ubipri.prisec.bench;
}
