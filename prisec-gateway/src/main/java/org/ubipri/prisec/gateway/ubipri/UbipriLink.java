package org.ubipri.prisec.gateway.ubipri;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.LocationReply;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.common.Futures;
import org.ubipri.prisec.gateway.config.OwnPaths;
import org.ubipri.prisec.gateway.config.UbipriAccount;
import org.ubipri.prisec.gateway.config.Upstream;
import org.ubipri.prisec.gateway.forwarding.Dispatch;
import org.ubipri.prisec.gateway.forwarding.destination.HttpDestination;
import org.ubipri.prisec.gateway.forwarding.destination.ServiceReply;
import org.ubipri.prisec.gateway.forwarding.destination.ServiceRequest;
import org.ubipri.prisec.gateway.forwarding.destination.UriSuffix;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.policy.AccessContext;
import tools.jackson.databind.json.JsonMapper;

/** Sends location reports to UbiPri, each with its user's token, and notes how that goes. */
final class UbipriLink {
  private static final UriSuffix PATH = new UriSuffix(OwnPaths.LOCATION, List.of());
  private static final int UNAUTHORIZED = 401;

  /** This replica's token may have expired, and so may the one that another has shared since. */
  private static final int MAX_RENEWALS = 2;

  record Move(int environmentId, boolean exiting) {}

  /** What came of a report: a fault, or else whatever context the reply names. */
  record Outcome(@Nullable String fault, Optional<AccessContext> context) {}

  private final Upstream.Http server;
  private final HttpDestination destination;
  private final UbipriLogins logins;
  private final UbipriHealth health = new UbipriHealth();

  UbipriLink(Upstream.Http server, Dispatch dispatch, UbipriTokens shared) {
    this.server = server;
    this.destination = dispatch.open(server);
    this.logins = new UbipriLogins(server, destination, shared, dispatch.workers());
  }

  /** One report. Cancelling its result closes its connection, and nothing more is sent. */
  final class Sending {
    private final CompletableFuture<ServiceReply> result = new CompletableFuture<>();
    private final String device;
    private final Move move;
    private volatile @Nullable UbipriAccount account;
    private volatile boolean lacksToken;

    Sending(String device, Move move) {
      this.device = device;
      this.move = move;
    }

    /** {@code current} gives the request as its device stands after each wait. */
    CompletableFuture<ServiceReply> start(UbipriAccount user, Supplier<DeviceRequest> current) {
      account = user;
      Futures.follow(attempt(user, current, null, MAX_RENEWALS), result);
      return result;
    }

    private CompletableFuture<ServiceReply> attempt(
        UbipriAccount user,
        Supplier<DeviceRequest> current,
        @Nullable String refused,
        int renewals) {
      lacksToken = true;
      CompletableFuture<String> coming =
          user instanceof UbipriAccount.Login login
              ? logins.tokenOf(login, refused)
              : CompletableFuture.completedFuture(((UbipriAccount.Fixed) user).token());
      return coming.thenCompose(
          token ->
              put(current, token)
                  .thenCompose(
                      reply -> {
                        if (reply.status() != UNAUTHORIZED) {
                          return CompletableFuture.completedFuture(reply);
                        } else if (renewals > 0 && user instanceof UbipriAccount.Login) {
                          // UbiPri checks the token first, so the report has not run.
                          return attempt(user, current, token, renewals - 1);
                        }
                        lacksToken = true;
                        throw refusalOf(user);
                      }));
    }

    private CompletableFuture<ServiceReply> put(Supplier<DeviceRequest> current, String token) {
      if (result.isDone()) {
        return result;
      }
      lacksToken = false;

      CompletableFuture<ServiceReply> sent =
          destination.send(request(device, move, token), () -> current.get().sender());
      var unused = result.whenComplete((reply, error) -> sent.cancel(true));
      return sent;
    }

    /** Call it once, with the reply or the error. */
    Outcome end(@Nullable ServiceReply reply, @Nullable Throwable error) {
      Outcome outcome =
          reply != null
              ? outcomeOf(reply)
              : faulty(
                  String.valueOf(Failure.of(Objects.requireNonNull(error), server).getMessage()));
      UbipriAccount user = account;
      // One that never left the queue has not tried the link.
      if (user != null && outcome.fault() != null) {
        health.failed(user, outcome.fault(), lacksToken);
      } else if (user != null) {
        health.worked(user);
      }
      return outcome;
    }
  }

  void retire() {
    destination.retire();
  }

  Optional<String> problem() {
    return health.problem();
  }

  /** Not passed on as 4.01, which would tell the device that its own keys are at fault. */
  private static Failure refusalOf(UbipriAccount account) {
    return new Failure(
        Failure.Kind.UPSTREAM_FAILED,
        account instanceof UbipriAccount.Login
            ? "UbiPri refuses even a new token for " + account + "."
            : "UbiPri refuses the token in "
                + account
                + ". Its tokens last an hour; with 'client' and 'users' the gateway renews them.");
  }

  private static Outcome outcomeOf(ServiceReply reply) {
    int status = reply.status();
    if (status / 100 != 2) {
      String hint =
          status == 500
              ? ", as it does for a device that it does not know, or a case without a rule"
              : "";
      return faulty("UbiPri answered HTTP " + status + hint + ".");
    }
    try {
      return new Outcome(null, LocationReply.parse(new String(reply.body(), UTF_8)));
    } catch (InvalidInputException e) {
      // Its message may quote what the server sent.
      return faulty("UbiPri's reply is not a list of actions with one level.");
    }
  }

  private static Outcome faulty(String fault) {
    return new Outcome(fault, Optional.empty());
  }

  /** Built anew, so that nothing else from the device reaches UbiPri. */
  private ServiceRequest request(String device, Move move, String token) {
    String body =
        JsonMapper.shared()
            .writeValueAsString(
                Map.of(
                    "deviceCode",
                    device,
                    "environmentId",
                    move.environmentId(),
                    "exiting",
                    move.exiting()));
    return new ServiceRequest("PUT", destination.base().target(PATH), body.getBytes(UTF_8))
        .with("Authorization", "Bearer " + token)
        .with("Content-Type", "application/json")
        .with("Accept", "application/json");
  }
}
