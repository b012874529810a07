package org.ubipri.prisec.e2e.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigInteger;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.e2e.interop.Aiocoap;
import org.ubipri.prisec.e2e.interop.Child;
import org.ubipri.prisec.e2e.interop.Packet;
import org.ubipri.prisec.e2e.interop.Python;
import org.ubipri.prisec.e2e.interop.Wiretap;
import org.ubipri.prisec.gateway.common.GatewayHome;

/** aiocoap with keys that it had before, which the packaged command imports. */
@Tag("slow")
class ImportedKeysTest {
  private static final HexFormat HEX = HexFormat.of();
  private static final long EARLIER_SERVERS_NUMBER = 1L << 36;

  /** The first three are those of RFC 8613, appendix C. */
  private static final String KEYS =
      """
      id,level,environment,master_secret,master_salt,sender_id,recipient_id,id_context,server_sequence_number
      c1,basic,private,0102030405060708090a0b0c0d0e0f10,9e7ca92223786340,,01,,
      c2,basic,private,0102030405060708090a0b0c0d0e0f10,,00,01,,
      c3,basic,private,0102030405060708090a0b0c0d0e0f10,9e7ca92223786340,,01,37cbf3210017a2d3,
      old,basic,private,f102030405060708090a0b0c0d0e0f10,,a1a2a3a4a5a6a7,b1b2b3b4b5b6b7,,%d
      """
          .formatted(EARLIER_SERVERS_NUMBER);

  @TempDir Path folder;

  @Test
  void eachWorksAndNoRecordedRequestIsAnsweredUnderItsNonce() throws Exception {
    Path file = Files.writeString(folder.resolve("keys.csv"), KEYS);
    try (Child aiocoap = Python.script("stock_client.py");
        Replica gateway = new Replica(folder, "gateway");
        Wiretap wire = new Wiretap()) {
      GatewayHome home = new GatewayHome(gateway.home);
      Files.writeString(home.config(), "echo: true");
      try (Child command = gateway.command("device", "import", file.toString())) {
        assertThat(command.next().get(0))
            .startsWith("Imported 4 devices, 4 with keys of their own.");
      }
      gateway.start();
      gateway.token = Files.readString(home.adminToken()).strip();
      wire.forwardTo(gateway.port);

      List<Packet> packets = List.of();
      for (String row : KEYS.lines().skip(1).toList()) {
        aiocoap.tell("use", contextOf(row.split(",", -1)));
        aiocoap.expect("using");
        wire.drain();
        for (String payload : List.of("01", "02", "03")) {
          assertThat(aiocoap.ask("request", "CON", "POST", wire.uri("echo"), payload))
              .as(row)
              .containsExactly("2.04", payload);
        }
        packets = wire.drain();
      }
      long highest =
          packets.stream()
              .filter(Packet::isResponse)
              .mapToLong(ImportedKeysTest::numberOf)
              .max()
              .orElseThrow();
      assertThat(numberOf(packets.get(1)))
          .as("the challenge")
          .isGreaterThanOrEqualTo(EARLIER_SERVERS_NUMBER);

      gateway.api("DELETE", "/devices/old", "");
      List<String> lines = KEYS.replace(Long.toString(EARLIER_SERVERS_NUMBER), "").lines().toList();
      gateway.api("POST", "/devices.csv", lines.get(0) + "\n" + lines.get(4));
      for (Packet recorded : packets.stream().filter(Packet::isRequest).toList()) {
        Packet challenge = replyTo(recorded, gateway.port);
        assertThat(challenge.isProtected()).as("%s", challenge.message()).isTrue();
        assertThat(numberOf(challenge)).isGreaterThan(highest);
      }
      assertThat(aiocoap.ask("request", "CON", "POST", wire.uri("echo"), "04"))
          .containsExactly("2.04", "04");
    }
  }

  /** The last device has all but used its numbers up. */
  private String contextOf(String[] row) throws IOException {
    Credentials keys =
        Credentials.of(
            Cipher.AES_CCM_16_64_128,
            HEX.parseHex(row[3]),
            HEX.parseHex(row[4]),
            HEX.parseHex(row[5]),
            HEX.parseHex(row[6]));
    String context =
        Aiocoap.clientContext(
            folder, keys.withIdContext(row[7].isEmpty() ? null : HEX.parseHex(row[7])));
    long next = row[0].equals("old") ? (1L << 40) - 9 : row[0].equals("c2") ? 1 << 21 : 20;
    Files.writeString(
        Path.of(context, "sequence.json"),
        "{\"next-to-send\": " + next + ", \"received\": \"unknown\"}");
    return context;
  }

  /** 0 without a Partial IV. */
  private static long numberOf(Packet packet) {
    return new BigInteger(1, packet.partialIv()).longValueExact();
  }

  private static Packet replyTo(Packet request, int port) throws IOException {
    try (DatagramSocket socket = new DatagramSocket(Wiretap.ANY_PORT)) {
      socket.setSoTimeout(Child.PATIENCE_SECONDS * 1000);
      socket.send(
          new DatagramPacket(
              request.bytes(), request.bytes().length, Wiretap.ANY_PORT.getAddress(), port));
      Packet reply;
      do {
        DatagramPacket received = new DatagramPacket(new byte[2048], 2048);
        socket.receive(received);
        reply = new Packet(Arrays.copyOf(received.getData(), received.getLength()));
      } while (!reply.isResponse());
      return reply;
    }
  }
}
