package org.ubipri.prisec.comparison.coap;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.eclipse.californium.elements.RawData;
import org.eclipse.californium.elements.util.DatagramReader;
import org.eclipse.californium.scandium.DTLSConnector;
import org.eclipse.californium.scandium.config.DtlsConfig;
import org.eclipse.californium.scandium.dtls.ApplicationMessage;
import org.eclipse.californium.scandium.dtls.ContentType;
import org.eclipse.californium.scandium.dtls.DTLSContext;
import org.eclipse.californium.scandium.dtls.HandshakeException;
import org.eclipse.californium.scandium.dtls.Record;
import org.eclipse.californium.scandium.dtls.cipher.CipherSuite;
import org.eclipse.californium.scandium.dtls.pskstore.AdvancedSinglePskStore;
import org.jspecify.annotations.Nullable;

/**
 * A client's records, under the keys of a handshake that Scandium has made. Its Connection ID lets
 * the generator send them from ports of its own.
 */
final class DtlsScript implements Script {
  private final Script.Clear messages = new Script.Clear();
  private final DTLSContext context;

  DtlsScript(InetSocketAddress server, String identity, byte[] key, CipherSuite suite)
      throws IOException, InterruptedException {
    DTLSConnector connector =
        new DTLSConnector(
            Dtls.settings(
                    DtlsConfig.DtlsRole.CLIENT_ONLY,
                    new AdvancedSinglePskStore(identity, key),
                    suite)
                .set(DtlsConfig.DTLS_CONNECTION_ID_LENGTH, 0)
                .build());
    CountDownLatch answered = new CountDownLatch(1);
    connector.setRawDataReceiver(reply -> answered.countDown());
    connector.start();
    byte[] ping = {0x40, 0, 0, 0};
    connector.send(RawData.outbound(ping, new AddressEndpointContext(server), null, false));
    if (!answered.await(30, TimeUnit.SECONDS)) {
      throw new IOException("The handshake of " + identity + " failed.");
    }
    context = connector.getDtlsContextByAddress(server);
    connector.stop();
  }

  @Override
  public byte[] next(Request request) {
    try {
      ApplicationMessage message = new ApplicationMessage(messages.next(request));
      return new Record(
              ContentType.APPLICATION_DATA, context.getWriteEpoch(), message, context, true, 0)
          .toByteArray();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public @Nullable Response open(byte[] reply) {
    try {
      Record record = Record.fromReader(new DatagramReader(reply), null, 0).get(0);
      record.decodeFragment(context.getReadState());
      return record.getFragment() instanceof ApplicationMessage it
          ? messages.open(it.getData())
          : null;
    } catch (GeneralSecurityException | HandshakeException e) {
      return null;
    }
  }
}
