package org.ubipri.prisec.cli.demo;

import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.eclipse.californium.core.CoapResponse;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.interceptors.MessageInterceptorAdapter;
import org.eclipse.californium.elements.exception.ConnectorException;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.selection.Offer;

/** A device that sends the campus one reading from each place, and watches its own socket. */
final class Visitor implements AutoCloseable {
  static final String READING = "{\"temperature\":21.5}";

  private static final long TIMEOUT_MILLIS = 10_000;

  private final String name;
  private final Prisec server;
  private final Campus campus;
  private final Offer offer;
  private final BackendWitness witness;
  private final CredentialsFile credentials;
  private final PrisecClient client;
  private final List<Request> sent = new CopyOnWriteArrayList<>();

  Visitor(
      String name,
      Prisec device,
      Offer offer,
      BackendWitness witness,
      Prisec server,
      Campus campus) {
    this.name = name;
    this.server = server;
    this.campus = campus;
    this.offer = offer;
    this.witness = witness;
    this.credentials = campus.enrol(name);
    this.client =
        PrisecClient.builder(device, credentials)
            .offer(offer)
            .transport(Transport.udp(Campus.ANY_LOOPBACK_PORT))
            .build();
    client
        .endpoint()
        .addInterceptor(
            new MessageInterceptorAdapter() {
              @Override
              public void sendRequest(Request request) {
                sent.add(request);
              }
            });
  }

  TourStop visit(String place, AccessContext access) {
    campus.move(name, access);
    sent.clear();
    Response response = post();
    Cipher cipher = campus.cipherOfReading();
    return new TourStop(
        place,
        access,
        cipher,
        cipher == null ? campus.lastRefusal() : server.selectFor(access, offer).reason(),
        witness.last(),
        response.getCode(),
        HexFormat.of().formatHex(sent.get(sent.size() - 1).getBytes()),
        response.getMessageSize(),
        sent.size());
  }

  private Response post() {
    try {
      CoapResponse response =
          client
              .coapClient(campus.readingsUri())
              .setTimeout(TIMEOUT_MILLIS)
              .post(READING, MediaTypeRegistry.APPLICATION_JSON);
      if (response == null) {
        throw new UnavailableException(
            "The demo's server did not answer. Is UDP on loopback filtered?");
      }
      return response.advanced();
    } catch (ConnectorException | IOException e) {
      throw new UnavailableException("The demo could not send its reading: " + e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    client.close();
    credentials.close();
  }
}
