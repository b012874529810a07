package org.ubipri.prisec.coap;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.coap.exchange.CopyCheck;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.Receipt;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Resources;
import org.ubipri.prisec.coap.rig.RigTest;

/** No crash leaves a request in doubt if its resource drops copies, and no other runs twice. */
class CopyCheckTest extends RigTest {
  private static final String UPLOAD = Resources.numbered("reading", 300);

  private final Map<Receipt, String> stored = new HashMap<>();
  private Device lamp;
  private boolean diskStalls;
  private boolean diskFails;

  @BeforeEach
  void storeWhatComesToCustom() {
    rig.checkCopiesWith(
        new CopyCheck() {
          @Override
          public boolean covers(String device) {
            return true;
          }

          @Override
          public boolean covers(String device, Request request) {
            return request.getOptions().getUriPathString().equals("custom");
          }

          @Override
          public CompletionStage<Boolean> has(String device, Receipt receipt) {
            return diskFails
                ? CompletableFuture.failedFuture(new IllegalStateException("no disk"))
                : CompletableFuture.completedFuture(stored.containsKey(receipt));
          }
        });
    rig.restartServer();
    resources.onCustom(
        exchange -> {
          if (!diskStalls) {
            Request request = exchange.advanced().getRequest();
            stored.putIfAbsent(
                PrisecServer.receiptOf(request).orElseThrow(), request.getPayloadString());
            exchange.respond(ResponseCode.CHANGED);
          }
        });
    lamp = rig.device("lamp");
    lamp.get("sensor");
    resources.executed().clear();
  }

  /** Lets the request reach its resource, after which nothing reaches the device. */
  private Request sendUnheard(String path, String payload) {
    Request request = lamp.send(lamp.request(Code.POST, path, payload));
    unheardRun();
    return request;
  }

  private void unheardRun() {
    int before = resources.executed().size();
    network.withhold(
        diskStalls ? 0 : 1,
        it -> it.to().equals(lamp.address()) && resources.executed().size() > before);
    for (int millis = 0; resources.executed().size() == before; millis++) {
      assertThat(millis).isLessThan(60_000);
      rig.time().advance(ofMillis(1));
    }
  }

  private void assertStoredOnce(Request sent, String payload) {
    assertThat(lamp.responseTo(sent).getCode()).isEqualTo(ResponseCode.CHANGED);
    assertThat(stored.values()).containsExactly(payload);
    assertThat(resources.executed().stream().map(PrisecServer::idempotencyKeyOf).distinct())
        .hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "true, true"})
  void whatWasStoredIsConfirmedWithoutACopy(boolean isUpload, boolean stopsCleanly) {
    String payload = isUpload ? UPLOAD : "x";
    Request post = sendUnheard("custom", payload);
    if (stopsCleanly) {
      rig.stopServer();
    }
    rig.restartServer();

    assertStoredOnce(post, payload);
    assertThat(resources.executed()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whatWasNotIsSentAgainUnderItsFirstName(boolean isUpload) {
    String payload = isUpload ? UPLOAD : "x";
    diskStalls = true;
    Request post = sendUnheard("custom", payload);
    rig.restartServer();
    diskStalls = false;

    assertStoredOnce(post, payload);
    assertThat(resources.executed()).map(PrisecServer::isCopyInDoubt).containsExactly(false, true);
  }

  @Test
  void aCopyThatMeetsAnotherCrashKeepsThatName() {
    diskStalls = true;
    Request post = sendUnheard("custom", "x");
    rig.restartServer();
    diskStalls = false;
    unheardRun();
    rig.restartServer();

    assertStoredOnce(post, "x");
    assertThat(resources.executed()).hasSize(3);
  }

  @Test
  void aCopyForAnyOtherResourceDoesNotRun() {
    Request post = sendUnheard("echo", "x");
    rig.restartServer();

    assertThat(lamp.failureOf(post)).isEqualTo(Reason.OUTCOME_UNKNOWN);
    assertThat(resources.executed()).hasSize(1);
  }

  @Test
  void anInquiryOutlastsAFailingStore() {
    Request post = sendUnheard("custom", "x");
    diskFails = true;
    rig.restartServer();
    rig.time().advance(ofSeconds(6));
    assertThat(post.getResponse()).isNull();
    diskFails = false;

    assertStoredOnce(post, "x");
  }

  @Test
  void aStockClientHasNoReceipt() {
    rig.stockDevice("stock").post("echo", "x");

    assertThat(PrisecServer.receiptOf(resources.lastExecuted())).isEmpty();
  }
}
