package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.coap.rig.Puppet.request;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.interceptors.MessageInterceptorAdapter;
import org.eclipse.californium.elements.config.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Puppet;
import org.ubipri.prisec.coap.rig.Resources;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.coap.rig.Watch;

/** What devices can make a server keep. The rig has room for 75 transfers each way. */
class CrowdingTest extends RigTest {
  private static final String BODY = Resources.numbered("up", 400);

  private final Device lamp = rig.device("lamp");

  private List<Puppet> crowd(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> new Puppet(rig, rig.enrol("puppet " + i, Cipher.AES_256_GCM)).introduce())
        .toList();
  }

  private static Request upload(int which, int block) {
    Request request = request(Code.POST, "echo", "0123456789abcdef");
    request.getOptions().setBlock1(0, true, block).addUriQuery("n=" + which);
    return request;
  }

  private static Request download(int which, int block) {
    Request request = request(Code.POST, "large", "");
    request.getOptions().setBlock2(5, false, block).addUriQuery("n=" + which);
    return request;
  }

  @ParameterizedTest
  @CsvSource({"4, 40", "160, 1"})
  void unfinishedTransfersMakeWayAndOthersAreStillServed(int devices, int each) {
    List<Puppet> crowd = crowd(devices);
    for (int i = 0; i < each; i++) {
      for (Puppet puppet : crowd) {
        assertThat(puppet.ask(upload(i, 0)).getCode()).isEqualTo(ResponseCode.CONTINUE);
        assertThat(puppet.ask(download(i, 0)).isSuccess()).isTrue();
      }
    }

    assertThat(lamp.post("echo", BODY).getPayloadString()).isEqualTo(BODY);
    Puppet last = crowd.get(devices - 1);
    assertThat(List.of(upload(each - 1, 1), download(each - 1, 1)))
        .allMatch(it -> last.ask(it).isSuccess());
    assertThat(List.of(upload(0, 1), download(0, 1)))
        .map(it -> crowd.get(0).ask(it).getCode())
        .containsOnly(ResponseCode.REQUEST_ENTITY_INCOMPLETE);
  }

  @Test
  void aSlowDevicesOneTransferOutlastsThoseOfAFewBusyOnes() {
    List<Puppet> crowd = crowd(4);
    Puppet slow = crowd.get(0);
    slow.ask(upload(0, 0));
    slow.ask(download(0, 0));
    for (int i = 0; i < 60; i++) {
      for (Puppet busy : crowd.subList(1, 4)) {
        busy.ask(upload(i, 0));
        busy.ask(download(i, 0));
      }
    }

    assertThat(List.of(upload(0, 1), download(0, 1))).allMatch(it -> slow.ask(it).isSuccess());
  }

  @Test
  void aDeviceWithManyObservationsGivesOneUpToADeviceWithNone() {
    Configuration small = Rig.configuration().set(CoapConfig.MAX_SERVER_OBSERVES, 16);
    rig.killServer();
    CoapServer server = new CoapServer(small);
    resources.addTo(server);
    server.setExecutors(rig.time(), rig.time(), true);
    server.addEndpoint(
        rig.server()
            .endpoint(Transport.of(network.port(rig.serverAddress())).withConfiguration(small)));
    List<Response> sent = new ArrayList<>();
    MessageInterceptorAdapter tap =
        new MessageInterceptorAdapter() {
          @Override
          public void sendResponse(Response response) {
            sent.add(response);
          }
        };
    server.getEndpoints().get(0).addInterceptor(tap);
    server.start();
    Device greedy = rig.device("greedy");
    List<Watch> many = IntStream.range(0, 20).mapToObj(i -> greedy.observe("sensor")).toList();

    Watch one = lamp.observe("sensor");
    rig.pause();
    resources.publish("1");
    rig.pause();

    assertThat(one.seen()).containsExactly("0", "1");
    assertThat(many.get(0).seen()).containsExactly("0", "5.03");
    assertThat(many).filteredOn(it -> it.last().equals("1")).hasSize(14);
    assertThat(sent)
        .filteredOn(it -> it.getCode() == ResponseCode.SERVICE_UNAVAILABLE)
        .singleElement()
        .matches(it -> !it.isConfirmable(), "is not kept for retransmission");
    server.destroy();
  }

  /** Size1 is option 60, which comes 33 after Block1. */
  @ParameterizedTest
  @CsvSource({
    "0, CONTINUE",
    "32, CONTINUE",
    "8193, REQUEST_ENTITY_TOO_LARGE",
    "-1, REQUEST_ENTITY_TOO_LARGE"
  })
  void anySizeThatAnUploadAnnouncesIsAnswered(int size, ResponseCode expected) {
    Puppet stock = crowd(1).get(0);
    byte[] plaintext =
        ByteBuffer.allocate(27)
            .put(new byte[] {0x02, (byte) 0xd1, 27 - 13, 0x08, (byte) 0xd4, 33 - 13})
            .putInt(size)
            .put((byte) 0xff)
            .array();

    assertThat(stock.ask(stock.seal(Request.newPost(), plaintext)).getCode()).isEqualTo(expected);
  }

  @Test
  void aBlockBeyondEveryNumberIsRefused() {
    Puppet stock = crowd(1).get(0);
    stock.ask(download(0, 0));
    Request last = download(0, 0);
    last.getOptions().setBlock2(6, false, (1 << 20) - 1);

    assertThat(stock.ask(last).getCode()).isEqualTo(ResponseCode.BAD_OPTION);
  }

  @ParameterizedTest
  @ValueSource(ints = {64, 65})
  void aRequestMayRepeatOptionsOnlySoOftenInsideOrOutside(int count) {
    Puppet stock = crowd(1).get(0);
    Request inside = request(Code.POST, "echo", "");
    IntStream.range(1, count).forEach(i -> inside.getOptions().addUriQuery("q"));
    Response response = stock.ask(inside);
    Request outside = (Request) stock.seal(request(Code.POST, "echo", "")).datagram().message();
    IntStream.range(0, count).forEach(i -> outside.getOptions().addUriQuery("q"));
    outside.setBytes(null);
    rig.inject(Datagram.of(stock.address(), rig.serverAddress(), outside));

    assertThat(response.isSuccess()).isEqualTo(count == 64);
    assertThat(resources.executed()).hasSize(count == 64 ? 2 : 0);
    assertThat(rig.reasons()).hasSize(count == 64 ? 0 : 2).allMatch(Reason.MALFORMED::equals);
  }

  @Test
  void uploadsAndDownloadsToOneUriTakeTurns() {
    lamp.get("nothing");
    List<Request> posts =
        IntStream.range(0, 4)
            .mapToObj(i -> lamp.send(lamp.request(Code.POST, "echo", i == 3 ? "small" : i + BODY)))
            .toList();
    List<Request> gets =
        IntStream.range(0, 3)
            .mapToObj(i -> lamp.send(lamp.request(Code.GET, "large", "")))
            .toList();
    rig.time().advance(Duration.ofMillis(3));
    Request late = lamp.send(lamp.request(Code.GET, "large", ""));

    assertThat(posts)
        .allMatch(it -> lamp.responseTo(it).getPayloadString().equals(it.getPayloadString()));
    assertThat(gets).allMatch(it -> lamp.responseTo(it).getPayloadString().equals(Resources.LARGE));
    assertThat(lamp.responseTo(late).getPayloadString()).isEqualTo(Resources.LARGE);
    assertThat(resources.executed()).filteredOn(it -> it.getCode() == Code.POST).hasSize(4);
  }

  @Test
  void aCancelledOrUnansweredTransferPassesItsTurnOn() {
    lamp.get("nothing");
    List<Request> posts =
        IntStream.range(0, 4)
            .mapToObj(i -> lamp.send(lamp.request(Code.POST, "slow", i + BODY)))
            .toList();
    rig.time().advance(Duration.ofMillis(3));
    posts.get(1).cancel();
    posts.get(0).cancel();
    rig.pause();
    assertThat(resources.executed()).hasSize(1);

    rig.time().advance(Duration.ofMinutes(6));
    assertThat(resources.executed())
        .map(it -> it.getPayloadString().charAt(0))
        .containsExactly('2', '3');
  }
}
