package org.ubipri.prisec.gateway.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.LocationReply;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.OwnPaths;
import org.ubipri.prisec.gateway.fleet.Report;
import org.ubipri.prisec.gateway.live.Moves;
import org.ubipri.prisec.policy.AccessContext;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** {@code PUT /user/location}: forwards a device's report to UbiPri, and learns from the reply. */
final class LocationRoute implements Target {
  private static final String NAME = "/user/location";
  private static final Tail PATH = new Tail(OwnPaths.LOCATION, List.of());
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  private final GatewayConfig.Ubipri settings;
  private final Dispatch dispatch;
  private final Moves moves;
  private final Bulkhead bulkhead;
  private final HttpService service;

  /** One report at a time for each device, so that they take effect in order. */
  private final Set<String> reporting = ConcurrentHashMap.newKeySet();

  LocationRoute(GatewayConfig.Ubipri settings, Dispatch dispatch, Moves moves) {
    this.settings = settings;
    this.dispatch = dispatch;
    this.moves = moves;
    this.bulkhead = new Bulkhead(settings.upstream().concurrency(), dispatch.workers());
    this.service =
        new HttpService(settings.upstream(), dispatch.maxBodyBytes(), dispatch.workers());
  }

  private record Move(int environmentId, boolean exiting) {}

  @Override
  public void handle(Call call) {
    String device = call.peer().device();
    Move move = moveIn(call.request());
    // Before it waits too, since a report that fails later costs the device its place.
    var unused = tokenFor(call);
    if (!reporting.add(device)) {
      throw new Failure(Failure.Kind.DEVICE_BUSY, "Its last location report is still under way.");
    }
    CompletableFuture<HttpResponse<byte[]>> reply;
    try {
      reply =
          bulkhead.run(
              device, settings.upstream().timeout(), () -> send(call.readmittedTo(this), move));
    } catch (Failure e) {
      reply = CompletableFuture.failedFuture(e);
    }
    CompletableFuture<Response> response =
        reply
            .whenCompleteAsync(
                (http, error) -> {
                  if (!Diverted.is(error)) {
                    learn(device, move, http);
                  }
                },
                dispatch.writer())
            .thenApply(
                http -> HttpMapping.response(Code.PUT, http, settings.upstream().uri(), List.of()))
            .whenComplete((sent, error) -> reporting.remove(device));
    dispatch.answerLater(call, NAME, settings.upstream(), response);
  }

  private String tokenFor(Call call) {
    String token = settings.tokenOf(call.member().owner());
    if (token == null) {
      throw new Failure(
          Failure.Kind.NOT_ALLOWED, "The settings have no UbiPri token for its owner.");
    }
    return token;
  }

  private CompletableFuture<HttpResponse<byte[]>> send(Call call, Move move) {
    return service.send(request(call.peer().device(), move, tokenFor(call)), call);
  }

  /** Built anew, so that nothing else from the device reaches UbiPri. */
  private HttpRequest.Builder request(String device, Move move, String token) {
    String body =
        JSON.writeValueAsString(
            Map.of(
                "deviceCode",
                device,
                "environmentId",
                move.environmentId(),
                "exiting",
                move.exiting()));
    return HttpRequest.newBuilder(PATH.below(settings.upstream().uri()))
        .header("Authorization", "Bearer " + token)
        .header("Content-Type", "application/json")
        .header("Accept", "application/json")
        .PUT(HttpRequest.BodyPublishers.ofString(body));
  }

  /** Whatever UbiPri says or fails to say, the device is no longer known to be where it was. */
  private void learn(String device, Move move, @Nullable HttpResponse<byte[]> reply) {
    boolean accepted = reply != null && reply.statusCode() / 100 == 2;
    Optional<AccessContext> context =
        reply != null && accepted && !move.exiting() ? contextIn(reply) : Optional.empty();
    moves.learn(
        device,
        earlier ->
            context
                .map(it -> new Report(it.level(), it.environment(), null, settings.trusted()))
                .orElseGet(
                    () ->
                        Report.afterMove(earlier, accepted && move.exiting(), settings.trusted())));
  }

  private static Optional<AccessContext> contextIn(HttpResponse<byte[]> reply) {
    try {
      return LocationReply.parse(new String(reply.body(), UTF_8));
    } catch (InvalidInputException e) {
      return Optional.empty();
    }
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
  public int underWay() {
    return reporting.size();
  }
}
