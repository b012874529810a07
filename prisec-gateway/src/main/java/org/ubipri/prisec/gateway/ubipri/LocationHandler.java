package org.ubipri.prisec.gateway.ubipri;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.UbipriAccount;
import org.ubipri.prisec.gateway.context.OwnReports;
import org.ubipri.prisec.gateway.context.standing.Report;
import org.ubipri.prisec.gateway.forwarding.Bulkhead;
import org.ubipri.prisec.gateway.forwarding.Dispatch;
import org.ubipri.prisec.gateway.forwarding.destination.HttpMapping;
import org.ubipri.prisec.gateway.forwarding.destination.ServiceReply;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Diverted;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.RequestHandler;
import org.ubipri.prisec.gateway.ubipri.UbipriLink.Move;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** {@code PUT /user/location}: forwards a device's report to UbiPri, and learns from the reply. */
public final class LocationHandler implements RequestHandler {
  private static final String NAME = "/user/location";
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  private final GatewayConfig.Ubipri settings;
  private final Dispatch dispatch;
  private final OwnReports reports;
  private final Bulkhead bulkhead;
  private final UbipriLink link;

  /** One report at a time for each device, so that they take effect in order. */
  private final Set<String> reporting = ConcurrentHashMap.newKeySet();

  public LocationHandler(
      GatewayConfig.Ubipri settings, Dispatch dispatch, OwnReports reports, UbipriTokens tokens) {
    this.settings = settings;
    this.dispatch = dispatch;
    this.reports = reports;
    this.bulkhead = dispatch.bulkheadFor(NAME, settings.upstream());
    this.link = new UbipriLink(settings.upstream(), dispatch, tokens);
  }

  @Override
  public void handle(DeviceRequest request) {
    String device = request.peer().device();
    Move move = moveIn(request.message());
    // Before it waits too, since a report that fails later costs the device its place.
    var unused = accountFor(request);
    if (!reporting.add(device)) {
      throw new Failure(Failure.Kind.DEVICE_BUSY, "Its last location report is still under way.");
    }
    UbipriLink.Sending sending = link.new Sending(device, move);
    CompletableFuture<ServiceReply> reply;
    try {
      reply = bulkhead.run(device, settings.upstream().timeout(), () -> send(request, sending));
    } catch (Failure e) {
      reply = CompletableFuture.failedFuture(e);
    }
    CompletableFuture<Response> response =
        reply
            .whenCompleteAsync(
                (http, error) -> {
                  if (!Diverted.is(error)) {
                    learn(device, move, sending.end(http, error));
                  }
                },
                dispatch.writer())
            .thenApply(http -> HttpMapping.response(Code.PUT, http))
            .whenComplete((sent, error) -> reporting.remove(device));
    dispatch.answerLater(request, NAME, settings.upstream(), response);
  }

  private UbipriAccount accountFor(DeviceRequest request) {
    UbipriAccount account = settings.accountOf(request.loaded().owner());
    if (account == null) {
      throw new Failure(
          Failure.Kind.NOT_ALLOWED, "The settings have no UbiPri user or token for its owner.");
    }
    return account;
  }

  private CompletableFuture<ServiceReply> send(DeviceRequest request, UbipriLink.Sending sending) {
    UbipriAccount account = accountFor(request.readmittedTo(this));
    return sending.start(
        account,
        () -> {
          DeviceRequest current = request.readmittedTo(this);
          if (!accountFor(current).equals(account)) {
            throw new Failure(Failure.Kind.DEVICE_BUSY, "Its owner changed during its report.");
          }
          return current;
        });
  }

  /** Whatever UbiPri says or fails to say, the device is no longer known to be where it was. */
  private void learn(String device, Move move, UbipriLink.Outcome outcome) {
    boolean trusted = settings.trusted();
    reports.learn(
        device,
        earlier -> {
          if (outcome.fault() != null) {
            return Report.inDoubt(earlier, outcome.fault(), trusted);
          } else if (move.exiting()) {
            return Report.afterExit(earlier, trusted);
          }
          return outcome
              .context()
              .map(it -> new Report(it.level(), it.environment(), null, trusted))
              .orElseGet(() -> Report.inDoubt(earlier, Report.NO_LEVEL, trusted));
        });
  }

  /** Why reports fail, if the latest did. */
  public Optional<String> problem() {
    return link.problem();
  }

  private static Move moveIn(Request request) {
    if (request.getCode() != Code.PUT) {
      throw new Failure(Failure.Kind.BAD_METHOD, NAME + " takes only PUT.");
    }
    int format = request.getOptions().getContentFormat();
    if (format > MediaTypeRegistry.TEXT_PLAIN && format != MediaTypeRegistry.APPLICATION_JSON) {
      throw new Failure(Failure.Kind.BAD_FORMAT, NAME + " takes only JSON.");
    }
    Failure malformed =
        new Failure(
            Failure.Kind.BAD_REQUEST,
            "Expected JSON such as {\"environmentId\":3,\"exiting\":false}");
    JsonNode body;
    try {
      body = JSON.readTree(request.getPayload());
    } catch (JacksonException e) {
      throw malformed;
    }
    JsonNode exiting = body.path("exiting");
    if (!body.path("environmentId").isInt() || !(exiting.isBoolean() || exiting.isMissingNode())) {
      throw malformed;
    }
    return new Move(body.path("environmentId").intValue(), exiting.asBoolean(false));
  }

  @Override
  public void giveUp() {
    bulkhead.giveUp();
  }

  @Override
  public void retire() {
    link.retire();
  }

  @Override
  public int underWay() {
    return reporting.size();
  }
}
