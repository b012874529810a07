import org.jspecify.annotations.NullMarked;

/** Benchmark mode: measures the ciphers on this machine and writes its profile. */
@NullMarked
module org.ubipri.prisec.bench {
  requires transitive org.jspecify;
  requires transitive org.ubipri.prisec;
  requires static com.fasterxml.jackson.annotation;
  requires com.fasterxml.jackson.core;
  requires java.management;
  requires org.ubipri.prisec.tables;

  exports org.ubipri.prisec.bench;
}
