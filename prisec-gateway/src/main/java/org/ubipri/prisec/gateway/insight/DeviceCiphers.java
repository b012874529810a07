package org.ubipri.prisec.gateway.insight;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.gateway.admin.DeviceView;
import org.ubipri.prisec.gateway.admin.Devices;
import org.ubipri.prisec.gateway.admin.Inspector;
import org.ubipri.prisec.gateway.fleet.Approach;
import org.ubipri.prisec.gateway.live.FleetAccess;
import org.ubipri.prisec.gateway.live.Member;
import org.ubipri.prisec.gateway.store.Store;

/** Says which cipher a device gets now, and why. {@code prisec} has the policy in force. */
public record DeviceCiphers(Store store, FleetAccess fleet, Prisec prisec) {
  /**
   * One device's cipher, with its grounds.
   *
   * @param cipher null if the device is refused
   * @param listener the environment of the listener that it last used, if that is tied to one
   * @param decision for a client without an offer, what a grant would be if it had every cipher
   */
  public record Explanation(
      Client client,
      @Nullable String cipher,
      String reason,
      @Nullable Instant offeredAt,
      @Nullable String listener,
      @Nullable DecisionView decision) {}

  /** A device in a list. {@code cipher} is null if it is refused. */
  public record Listed(DeviceView device, Client client, @Nullable String cipher) {}

  public Explanation explain(String id) {
    Member member = Member.of(store, List.of(Devices.get(store, id))).get(0);
    Approach approach = store.approaches().of(member.id());
    Situation situation = Situation.of(member, fleet.standingOf(member), approach);
    Outcome outcome = situation.outcome(prisec);
    return new Explanation(
        situation.client(),
        outcome.cipherName(),
        outcome.reason(),
        situation.client() == Client.GRANTS ? approach.offeredAt() : null,
        Objects.toString(situation.listener(), null),
        DecisionView.of(situation.withGrants(prisec).decision()));
  }

  public List<Listed> list(List<Member> members) {
    Inspector inspector = new Inspector(store, fleet.config().get());
    return store.database().read(() -> members.stream().map(it -> listed(it, inspector)).toList());
  }

  private Listed listed(Member member, Inspector inspector) {
    Situation situation =
        Situation.of(member, fleet.standingOf(member), store.approaches().of(member.id()));
    return new Listed(
        inspector.view(member.device()),
        situation.client(),
        situation.outcome(prisec).cipherName());
  }
}
