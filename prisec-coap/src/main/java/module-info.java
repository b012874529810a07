import org.jspecify.annotations.NullMarked;

/** OSCORE with adaptive grants, as Californium endpoints. */
@NullMarked
// Californium has no module descriptors, and its types are in this API.
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module org.ubipri.prisec.coap {
  requires transitive org.ubipri.prisec;
  requires transitive californium.core;
  requires transitive element.connector;
  requires com.fasterxml.jackson.core;
  requires org.slf4j;

  exports org.ubipri.prisec.coap;
  exports org.ubipri.prisec.coap.commands;
  exports org.ubipri.prisec.coap.context;
  exports org.ubipri.prisec.coap.exchange;
}
