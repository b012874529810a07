package org.ubipri.prisec.comparison.coap;

import java.net.InetSocketAddress;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.scandium.DTLSConnector;
import org.eclipse.californium.scandium.config.DtlsConfig;
import org.eclipse.californium.scandium.config.DtlsConfig.DtlsRole;
import org.eclipse.californium.scandium.config.DtlsConnectorConfig;
import org.eclipse.californium.scandium.dtls.cipher.CipherSuite;
import org.eclipse.californium.scandium.dtls.pskstore.AdvancedMultiPskStore;
import org.eclipse.californium.scandium.dtls.pskstore.AdvancedPskStore;
import org.eclipse.californium.scandium.dtls.pskstore.AdvancedSinglePskStore;

/** Scandium's DTLS 1.2 with pre-shared keys. Each client shakes hands once, before any timing. */
final class Dtls implements Contender {
  private final CipherSuite suite;
  private final AdvancedMultiPskStore keys = new AdvancedMultiPskStore();
  private int clients;

  Dtls(CipherSuite suite) {
    this.suite = suite;
  }

  @Override
  public String name() {
    return "Scandium, " + suite;
  }

  @Override
  public Endpoint newServer() {
    return endpoint(DtlsRole.SERVER_ONLY, keys);
  }

  @Override
  public Endpoint newClient(InetSocketAddress server) {
    String identity = "device-" + clients++;
    byte[] key = Contender.newSecret();
    keys.setKey(identity, key);
    return endpoint(DtlsRole.CLIENT_ONLY, new AdvancedSinglePskStore(identity, key));
  }

  private Endpoint endpoint(DtlsRole role, AdvancedPskStore store) {
    return Contender.endpointOn(new DTLSConnector(settings(role, store, suite).build())).build();
  }

  static DtlsConnectorConfig.Builder settings(
      DtlsRole role, AdvancedPskStore store, CipherSuite... suites) {
    return DtlsConnectorConfig.builder(new Configuration(DtlsConfig.DEFINITIONS))
        .setAddress(ANY_LOOPBACK_PORT)
        .set(DtlsConfig.DTLS_ROLE, role)
        .setAsList(DtlsConfig.DTLS_CIPHER_SUITES, suites)
        .setAdvancedPskStore(store);
  }
}
