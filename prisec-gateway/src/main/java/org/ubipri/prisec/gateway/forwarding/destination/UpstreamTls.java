package org.ubipri.prisec.gateway.forwarding.destination;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.forwarding.mqtt.BrokerAddress;

/** TLS toward one upstream: whom it trusts, and the check of the host's name. */
final class UpstreamTls {

  private static final int DNS_NAME = 2;

  private final BaseUri base;
  private final String name;
  private final @Nullable TrustManagerFactory anchors;
  private final SSLContext context;

  /** The JDK takes a name with an underscore neither for SNI nor to compare with a certificate. */
  private final boolean checksNameItself;

  /** It trusts the certificates, or the system's if there are none. */
  UpstreamTls(BaseUri base, List<X509Certificate> certificates) {
    this.base = base;
    this.name = base.host().replaceAll("^\\[|[].]$", "");
    this.checksNameItself = base.isNamed() && name.contains("_");
    try {
      if (certificates.isEmpty()) {
        this.anchors = null;
        this.context = SSLContext.getDefault();
      } else {
        this.anchors = trusting(certificates);
        this.context = SSLContext.getInstance("TLS");
        context.init(null, anchors.getTrustManagers(), null);
      }
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("The JVM's TLS cannot be set up: " + e.getMessage(), e);
    }
  }

  private static TrustManagerFactory trusting(List<X509Certificate> certificates)
      throws GeneralSecurityException, IOException {
    KeyStore anchors = KeyStore.getInstance(KeyStore.getDefaultType());
    anchors.load(null, null);
    for (X509Certificate certificate : certificates) {
      anchors.setCertificateEntry("anchor-" + anchors.size(), certificate);
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(anchors);
    return trust;
  }

  /** The same checks, for the MQTT client, which makes its own engines. */
  BrokerAddress.Trust forBroker() {
    return new BrokerAddress.Trust(
        name, anchors, checksNameItself ? (host, session) -> hasName(session) : null);
  }

  private boolean hasName(SSLSession session) {
    try {
      checkName(session);
      return true;
    } catch (SSLException | CertificateParsingException e) {
      return false;
    }
  }

  SSLEngine newEngine() {
    SSLEngine engine = context.createSSLEngine(name, base.port());
    engine.setUseClientMode(true);
    if (!checksNameItself) {
      SSLParameters parameters = engine.getSSLParameters();
      parameters.setServerNames(base.isNamed() ? List.of(new SNIHostName(name)) : List.of());
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      engine.setSSLParameters(parameters);
    }
    return engine;
  }

  /** Call it after the handshake, and before anything is sent. */
  void checkName(SSLSession session) throws SSLException, CertificateParsingException {
    if (!checksNameItself) {
      return;
    }
    X509Certificate own = (X509Certificate) session.getPeerCertificates()[0];
    Collection<List<?>> names = own.getSubjectAlternativeNames();
    // A wildcard stands for the first label, and never for one right below a top-level domain.
    String wildcard = name.replaceFirst("^[^.]+(?=\\.[^.]+\\.)", "*");
    if (names == null
        || names.stream()
            .filter(it -> it.get(0).equals(DNS_NAME))
            .map(it -> it.get(1).toString())
            .noneMatch(it -> name.equalsIgnoreCase(it) || wildcard.equalsIgnoreCase(it))) {
      throw new SSLPeerUnverifiedException("No subject alternative name matches " + name);
    }
  }
}
