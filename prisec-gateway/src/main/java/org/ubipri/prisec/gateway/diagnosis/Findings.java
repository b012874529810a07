package org.ubipri.prisec.gateway.diagnosis;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.internal.admission.Admission;
import org.ubipri.prisec.coap.internal.admission.Ruling;
import org.ubipri.prisec.gateway.activity.Activity;
import org.ubipri.prisec.gateway.activity.SecrecyUse;
import org.ubipri.prisec.gateway.common.LastStart;
import org.ubipri.prisec.gateway.context.standing.Role;
import org.ubipri.prisec.gateway.context.standing.Standing;
import org.ubipri.prisec.gateway.counters.Takeover;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.PskCredential;
import org.ubipri.prisec.gateway.replicas.Replica;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Offer;

/** Answers "why is this sensor silent?" from what is stored about it. */
record Findings(Device device, Standing standing, Activity activity, Prisec prisec, Instant now) {

  List<String> all(LastStart gateway, List<Replica> replicas, List<Role> roles) {
    List<String> findings = new ArrayList<>();
    if (!gateway.seemsToRun() && replicas.stream().noneMatch(it -> it.status().isRunning())) {
      findings.add("The gateway is not running. Start it with 'prisec gateway'.");
    }
    credentials().ifPresent(findings::add);
    if (standing.access().level() == AccessLevel.BLOCKED) {
      findings.add(blocked(roles));
    } else {
      if (standing.doubt() != null) {
        findings.add(
            "It has the highest floor until UbiPri or the operator gives it a level. "
                + standing.doubt());
      }
      ciphers().ifPresent(findings::add);
      if (device.waivers().keyBits() != 0) {
        findings.add(
            "As an exception, keys of %d bits are accepted from it wherever it cannot meet its floor."
                .formatted(device.waivers().keyBits()));
      }
    }
    Instant lastSecret = activity.forwardSecretAt();
    if (lastSecret != null
        && activity.secrecySince(device.credential().since()) == SecrecyUse.STOPPED) {
      findings.add(
          "It has stopped using forward secrecy, which it last had %s. Its software may have gone back, or someone else may have its secret; if so, %s."
              .formatted(ago(lastSecret), renewal()));
    }
    challenge().ifPresent(findings::add);
    lastProblem().ifPresent(findings::add);
    if (isSinceExport(activity.rotationDueAt())) {
      findings.add(
          "Its base context has reached a usage limit. It still works, but "
              + renewal()
              + " soon.");
    }
    Instant seen = activity.seenAt();
    if (seen != null && isSinceExport(seen)) {
      findings.add(
          "Its last verified request came %s, from %s.".formatted(ago(seen), activity.address()));
    } else if (device.credential().state() == Credential.State.EXPORTED
        && !isSinceExport(activity.challengedAt())
        && !isSinceExport(activity.problemAt())) {
      // A fleet's devices send to a load balancer.
      findings.add(silence(replicas.isEmpty() ? gateway.listeners() : List.of()));
    }
    return findings;
  }

  private String renewal() {
    return isOwn() ? "give it new keys" : "export it again";
  }

  private boolean usesDtls() {
    return device.credential() instanceof PskCredential;
  }

  private boolean isOwn() {
    return device.credential().isOwn();
  }

  private Optional<String> credentials() {
    return switch (device.credential().state()) {
      case EXPORTED -> Optional.empty();
      case NOT_EXPORTED ->
          Optional.of(
              isOwn()
                  ? "Its own keys have been ended. Give it new ones with 'prisec device rotate --keys'."
                  : "No device has its secret. Run 'prisec device export', and give it the files.");
      case UNSAFE ->
          Optional.of(
              "Its secret is refused, because the database was restored without its high-water mark. "
                  + Takeover.ADVICE
                  + (isOwn()
                      ? " That leaves out this device, whose keys are its own: once no other gateway serves them, give them with 'prisec device rotate --keys'."
                      : ""));
    };
  }

  private String blocked(List<Role> roles) {
    Environment place = device.whereabouts().assigned().environment();
    return switch (standing.source()) {
      case OPERATOR ->
          device.whereabouts().assigned().levelUnderBlock() == null
              ? "The operator has Blocked it. Give it a level with 'prisec context set'."
              : "The operator has Blocked it. 'prisec context unblock' brings back what it had.";
      case UBIPRI ->
          "UbiPri reported that its user is Blocked here. That holds until UbiPri or the operator says otherwise.";
      case LOCATION_REPORT ->
          "It is Blocked in the room that it reported. That holds until it reports leaving, or the operator sets a level.";
      case RULES ->
          roles.stream().anyMatch(role -> role.environment() == place)
              ? "The access rules give Blocked for its owner's role in "
                  + place
                  + " places at this hour."
              : "It is Blocked, because its owner has no role in "
                  + place
                  + " places. Add one with 'prisec context role set'.";
    };
  }

  private Optional<String> ciphers() {
    Offer terms = standing.tighten(device.description().terms(), prisec.policy());
    Admission admission =
        Admission.of(prisec, standing.access(), null, terms).accepting(device.waivers().keyBits());
    Cipher base = device.credential().cipher();
    if (base == null) {
      return admission.onSuite(Situation.suiteOf(device.credential(), activity))
              instanceof Ruling.Refused refused
          ? Optional.of(refused.reason())
          : Optional.empty();
    }
    int bits = device.credential().bits();
    if (bits < admission.floor()) {
      return Optional.of(admission.withSecretBits(bits).onOffer(Offer.any()).reason());
    }

    String rule =
        "policy %s allows here (%s; floor %d bits)"
            .formatted(prisec.policy().name(), admission.access(), admission.floor());
    if (admission.onOffer(Offer.any()) instanceof Ruling.Refused) {
      return Optional.of("Its cipher list has nothing that " + rule + ", so it gets no grant.");
    }
    if (admission.needsForwardSecrecy()) {
      return Optional.of(
          "Policy %s demands forward secrecy of it. A client whose grants have a key exchange works; any other, and a stock client, gets 4.03."
              .formatted(prisec.policy().name()));
    }
    return admission.onCipher(base) instanceof Ruling.Admitted
        ? Optional.empty()
        : Optional.of(
            "Its base cipher, %s, is not one that %s. A client with grants works; a stock client gets 4.03 until it %s another cipher%s."
                .formatted(
                    base,
                    rule,
                    isOwn() ? "has keys for" : "is rotated to",
                    admission.accepting(Admission.LEAST_KEY_BITS).needsException(base)
                        ? ", or given an exception with 'prisec device set --accept-key-bits'"
                        : ""));
  }

  private Optional<String> challenge() {
    if (device.waivers().skipsChallenge()) {
      return Optional.of(
          "It is not challenged, so a request that was held back on the way can run late.");
    }
    return Optional.ofNullable(activity.challengedAt())
        .filter(time -> activity.ignoresChallenge(device.credential().since()))
        .map(
            time ->
                "It was challenged with Echo %s, and has not answered. If its client cannot, run 'prisec device set --no-challenge' for it."
                    .formatted(ago(time)));
  }

  private Optional<String> lastProblem() {
    Instant time = activity.problemAt();
    if (time == null || !isSinceExport(time)) {
      return Optional.empty();
    }
    String advice =
        switch (String.valueOf(activity.problem())) {
          case "BAD_TAG" ->
              isOwn()
                  ? " Check its secret, salt, ids, ID Context and cipher against what the device has. The ids are from the device's side."
                  : " It probably has credentials from before the last export, "
                      + ago(device.credential().since())
                      + ".";
          case "WRONG_KEY" -> wrongKeyAdvice();
          case "REPLAY" ->
              usesDtls()
                  ? ""
                  : " If this goes on, its counter has gone back, as when credentials are copied or restored. "
                      + (isOwn() ? "Give it new keys." : "Export it again.");
          default -> "";
        };
    return Optional.of(
        "Its last failure was %s, %s: %s%s"
            .formatted(activity.problem(), ago(time), activity.problemDetail(), advice));
  }

  private String wrongKeyAdvice() {
    if (device.credential().state() != Credential.State.EXPORTED) {
      return " No key works until it has a new one.";
    }
    return isSinceExport(activity.seenAt())
        ? " Its present key has worked, and anyone who knows its identity can cause this."
        : " Compare its key with the device's, and mind that psk_hex and psk_text differ.";
  }

  private String silence(List<String> listeners) {
    List<String> fitting =
        listeners.stream().filter(it -> it.startsWith("coaps:") == usesDtls()).toList();
    if (!listeners.isEmpty() && fitting.isEmpty()) {
      return "The gateway has no listener for it. Add one with 'protocol: %s'."
          .formatted(usesDtls() ? "dtls" : "oscore");
    }
    boolean loopbackOnly =
        !fitting.isEmpty()
            && fitting.stream()
                .allMatch(it -> it.matches("coaps?://(127\\.|\\[(0:){7}1\\]|\\[::1\\]).*"));
    return "Nothing that names it has arrived since its %s, %s. Check its power, its network and the address that it sends to%s.%s"
        .formatted(
            isOwn() ? "keys were taken in" : "export",
            ago(device.credential().since()),
            loopbackOnly ? "; the gateway listens on loopback only" : "",
            usesDtls() ? " The audit log lists the identities that no device has." : "");
  }

  private boolean isSinceExport(@Nullable Instant time) {
    return time != null && !time.isBefore(device.credential().since());
  }

  private String ago(Instant time) {
    long seconds = Math.max(0, Duration.between(time, now).toSeconds());
    if (seconds < 120) {
      return seconds + " s ago";
    }
    return seconds < 7200
        ? seconds / 60 + " min ago"
        : seconds < 172_800 ? seconds / 3600 + " h ago" : seconds / 86_400 + " days ago";
  }
}
