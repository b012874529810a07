package org.ubipri.prisec.gateway.diagnosis;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.internal.admission.Admission;
import org.ubipri.prisec.coap.internal.admission.Ruling;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.config.live.Policies;
import org.ubipri.prisec.gateway.devices.DeviceRules;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.profile.Cost;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.Candidate;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Offer;

/** Decides for a device that need not exist, as the gateway would for a real one. */
public record WhatIf(Prisec prisec) {
  /** Both ends count: CoAP's messages are small, and the phones' figures start at 1 MiB. */
  private static final List<Integer> CHART_SIZES =
      List.of(16, 32, 64, 128, 256, 512, 1024, 4096, 16_384, 65_536, 1 << 20);

  /**
   * An imagined device, of which only the level and the environment are required.
   *
   * @param profile by default the built-in rule ranks
   * @param messageBytes by default 128
   * @param ciphers the families or ciphers that the device has; by default all
   * @param policy a built-in policy's name or a policy file's text; by default the one in force
   */
  public record Question(
      @Nullable String level,
      @Nullable String environment,
      @Nullable String profile,
      @Nullable Integer messageBytes,
      @Nullable String objective,
      @Nullable List<String> ciphers,
      @Nullable String policy) {}

  /**
   * What the device would get.
   *
   * @param decision null if the device is refused, and {@code reason} says why
   * @param curves what each ranked cipher costs at other sizes, in the decision's unit
   * @param elsewhere the same device at each level in each environment
   */
  public record Answer(
      @Nullable DecisionView decision, String reason, List<Curve> curves, List<Cell> elsewhere) {}

  public record Curve(String cipher, List<Point> points) {}

  public record Point(int bytes, DecisionView.CostView cost) {}

  /** {@code cipher} is null if the device is refused there. */
  public record Cell(String level, String environment, int minKeyBits, @Nullable String cipher) {}

  public Answer answer(Question question) {
    AccessContext access =
        AccessContext.of(
            AccessLevel.parse(DeviceRules.required("level", question.level())),
            Environment.parse(DeviceRules.required("environment", question.environment())));
    Offer offer = offerOf(question);
    String policy = question.policy();
    Prisec asked = policy == null ? prisec : prisec.withPolicy(Policies.parse(policy));
    Ruling ruling = ruling(asked, access, offer);
    Decision decision = ruling.decision();
    return new Answer(
        DecisionView.of(decision),
        ruling.reason(),
        decision == null ? List.of() : curvesOf(decision),
        elsewhere(asked, offer));
  }

  private static Ruling ruling(Prisec prisec, AccessContext access, Offer offer) {
    return Admission.of(prisec, access, null, Offer.any()).onOffer(offer);
  }

  private Offer offerOf(Question question) {
    Offer offer = Offer.any();
    String profile = question.profile();
    if (profile != null && !profile.isBlank()) {
      offer = offer.withProfileId(prisec.profileNamed(profile).id());
    }
    Integer bytes = question.messageBytes();
    if (bytes != null) {
      offer = offer.withMessageBytes(bytes);
    }
    String objective = question.objective();
    if (objective != null) {
      offer = offer.withObjective(Objective.parse(objective));
    }
    String[] ciphers =
        Stream.ofNullable(question.ciphers())
            .flatMap(List::stream)
            .filter(Objects::nonNull)
            .flatMap(it -> Labels.split(it).stream())
            .toArray(String[]::new);
    return ciphers.length == 0 ? offer : offer.withCiphersNamed(ciphers);
  }

  private static List<Curve> curvesOf(Decision decision) {
    Set<Integer> sizes = new TreeSet<>(CHART_SIZES);
    sizes.add(decision.messageBytes());
    List<Curve> curves = new ArrayList<>();
    for (Candidate candidate : decision.candidates()) {
      if (candidate.cost().isPresent()) {
        Profile profile = decision.profile().orElseThrow();
        Cost.Unit unit = candidate.cost().get().unit();
        Cipher cipher = candidate.cipher();
        List<Point> points = new ArrayList<>();
        for (int bytes : sizes) {
          (unit == Cost.Unit.NANOSECONDS
                  ? profile.time(cipher, bytes)
                  : profile.energy(cipher, bytes))
              .filter(cost -> cost.unit() == unit && bytes <= cipher.maxMessageBytes())
              .ifPresent(cost -> points.add(new Point(bytes, DecisionView.CostView.of(cost))));
        }
        curves.add(new Curve(cipher.toString(), points));
      }
    }
    return curves;
  }

  private static List<Cell> elsewhere(Prisec asked, Offer offer) {
    List<Cell> cells = new ArrayList<>();
    for (AccessLevel level : EnumSet.complementOf(EnumSet.of(AccessLevel.BLOCKED))) {
      for (Environment place : Environment.values()) {
        AccessContext access = AccessContext.of(level, place);
        cells.add(
            new Cell(
                level.toString(),
                place.toString(),
                asked.policy().minKeyBits(access),
                Objects.toString(ruling(asked, access, offer).cipher(), null)));
      }
    }
    return cells;
  }
}
