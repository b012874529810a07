package example;

import static org.eclipse.californium.core.coap.MediaTypeRegistry.TEXT_PLAIN;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.californium.core.CoapClient;
import org.eclipse.californium.core.CoapResponse;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.elements.exception.ConnectorException;
import org.springframework.boot.CommandLineRunner;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.coap.context.FileContextStore;
import org.ubipri.prisec.profile.Profile;

/** Plays a phone that goes from its owner's apartment to a theatre, and UbiPri's replies to it. */
@Component
class Evening implements CommandLineRunner {
  private static final String PHONE = "phone";
  private static final Path CREDENTIALS = Path.of("phone.json");
  private static final String REPLY =
      """
      [{"accessLevel": {"accessType": {"name": "%s"}, "environmentType": {"name": "%s"}},
        "functionality": {"name": "Wi-Fi"}, "action": "on"}]""";

  private final FileContextStore devices;
  private final CoapServer server;
  private final Places places;

  Evening(FileContextStore devices, CoapServer server, Places places) {
    this.devices = devices;
    this.server = server;
    this.places = places;
  }

  @Override
  public void run(String... args) throws ConnectorException, IOException {
    if (Files.notExists(CREDENTIALS)) {
      CredentialsFile.write(CREDENTIALS, devices.enrol(PHONE, Cipher.CHACHA20_POLY1305));
    }
    Prisec onThePhone = Prisec.builder().profile(Profile.named("redmi-note-3-soft-aes")).build();
    try (CredentialsFile credentials = CredentialsFile.open(CREDENTIALS);
        PrisecClient phone = PrisecClient.builder(onThePhone, credentials).build()) {
      visit("In the apartment", REPLY.formatted("Basic", "Private"), phone);
      visit("In the theatre", REPLY.formatted("Administrative", "Public"), phone);
      visit("After a garbled reply", "[{", phone);
      visit("Backstage", REPLY.formatted("Blocked", "Restrict"), phone);
    }
  }

  private void visit(String place, String ubiPriReply, PrisecClient phone)
      throws ConnectorException, IOException {
    places.moved(PHONE, false, ubiPriReply);
    CoapClient readings = phone.coapClient(server.getEndpoints().get(0).getUri() + "/readings");
    CoapResponse response = readings.post("21.5 degrees", TEXT_PLAIN);
    if (response.isSuccess()) {
      String stored = readings.get().getResponseText();
      System.out.println(place + ": " + stored + ", sent in " + phone.cipher().orElseThrow());
    } else {
      System.out.println(place + ": refused with " + response.getCode());
    }
  }
}
