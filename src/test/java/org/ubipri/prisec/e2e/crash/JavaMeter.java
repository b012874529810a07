package org.ubipri.prisec.e2e.crash;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.eclipse.californium.core.CoapResponse;
import org.eclipse.californium.elements.exception.ConnectorException;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.e2e.interop.Child;
import org.ubipri.prisec.e2e.interop.Wiretap;

/** PRISEC's Java client. */
final class JavaMeter implements Meter {
  private final CredentialsFile credentials;
  private final PrisecClient client;
  private final String uri;

  JavaMeter(Path export, Wiretap wire) {
    this(export, wire, "readings");
  }

  JavaMeter(Path export, Wiretap wire, String path) {
    credentials = CredentialsFile.open(export.resolve("credentials.json"));
    client =
        PrisecClient.builder(Jvm.prisec(), credentials)
            .transport(Transport.udp(Wiretap.ANY_PORT))
            .build();
    uri = wire.uri(path);
  }

  @Override
  public Told post(String reading) throws ConnectorException, IOException {
    try {
      CoapResponse response =
          client
              .coapClient(uri)
              .setTimeout(TimeUnit.SECONDS.toMillis(Child.PATIENCE_SECONDS))
              .post(reading, 0);
      return response == null ? Told.NOTHING : Told.ofCode(response.getCode().text);
    } catch (IOException e) {
      if (e.getCause() instanceof ProtectionException cause) {
        Reason reason = cause.reason();
        return new Told(reason == Reason.NO_GRANT ? Kind.FAILED : Kind.UNKNOWN, reason.name());
      }
      throw e;
    }
  }

  @Override
  public void close() {
    client.close();
    credentials.close();
  }
}
