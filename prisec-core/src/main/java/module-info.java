import org.jspecify.annotations.NullMarked;

/** Ciphers, device detection, profiles, policy, selection and sealed data. */
@NullMarked
@SuppressWarnings("module") // The modules named in qualified exports are built after this one.
module org.ubipri.prisec {
  requires transitive org.jspecify;
  requires static jdk.management;
  requires static com.fasterxml.jackson.annotation;
  requires com.fasterxml.jackson.core;
  requires org.bouncycastle.provider;
  requires org.slf4j;

  exports org.ubipri.prisec;
  exports org.ubipri.prisec.access;
  exports org.ubipri.prisec.cipher;
  exports org.ubipri.prisec.device;
  exports org.ubipri.prisec.error;
  exports org.ubipri.prisec.policy;
  exports org.ubipri.prisec.profile;
  exports org.ubipri.prisec.selection;
  exports org.ubipri.prisec.internal.backend to
      org.ubipri.prisec.bench,
      org.ubipri.prisec.coap,
      org.ubipri.prisec.jna;
  exports org.ubipri.prisec.internal.cbor to
      org.ubipri.prisec.coap;
  exports org.ubipri.prisec.internal.io to
      org.ubipri.prisec.tables,
      org.ubipri.prisec.bench,
      org.ubipri.prisec.coap;
  exports org.ubipri.prisec.internal.json to
      org.ubipri.prisec.report,
      org.ubipri.prisec.coap;
  exports org.ubipri.prisec.internal.kdf to
      org.ubipri.prisec.coap;
  exports org.ubipri.prisec.internal.library to
      org.ubipri.prisec.bench;
  exports org.ubipri.prisec.internal.names to
      org.ubipri.prisec.bench;
  exports org.ubipri.prisec.internal.text to
      org.ubipri.prisec.report,
      org.ubipri.prisec.bench,
      org.ubipri.prisec.tables,
      org.ubipri.prisec.coap;
  exports org.ubipri.prisec.internal.wiring to
      org.ubipri.prisec.coap;

  uses org.ubipri.prisec.internal.backend.BackendProvider;
}
