package org.ubipri.prisec.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.listeners.RateLimits;

class RateLimitsTest {
  private final RateLimits limits = new RateLimits();

  @Test
  void aDeviceOverItsLimitTakesNothingFromItsNeighbours() {
    limits.use(new GatewayConfig.Rates(1, 5, 1));

    assertThat(admitted(i -> "noisy", i -> "192.0.2.1")).isBetween(10L, 20L);
    assertThat(limits.delayFor("quiet", at("192.0.2.1"))).isZero();
  }

  @Test
  void anIpv6NetworkIsOneAddress() {
    limits.use(new GatewayConfig.Rates(0, 1, 1));

    assertThat(admitted(i -> "device " + i, i -> "2001:db8::" + i)).isBetween(10L, 20L);
    assertThat(limits.delayFor("other", at("2001:db8:0:1::1"))).isZero();
  }

  @Test
  void forgeriesUseUpOnlyTheirOwnAllowance() {
    limits.use(new GatewayConfig.Rates(1, 1, 1));

    assertThat(
            IntStream.range(0, 200).filter(i -> limits.answersUnverified(at("192.0.2.1"))).count())
        .isBetween(10L, 20L);
    assertThat(limits.delayFor("lamp", at("192.0.2.1"))).isZero();
  }

  @Test
  void blocksLeaveRoomForOtherRequestsAndAreNotStarvedByThem() {
    limits.use(new GatewayConfig.Rates(1, 0, 1));
    assertThat(blocksAdmitted("downloading")).isBetween(8L, 10L);
    assertThat(limits.delayFor("downloading", at("192.0.2.1"))).isZero();

    admitted(i -> "flooding", i -> "192.0.2.1");
    assertThat(blocksAdmitted("flooding")).isOne();
    assertThat(limits.delayForBlock("flooding", at("192.0.2.1")).toMillis()).isBetween(1L, 2000L);
  }

  private long blocksAdmitted(String device) {
    return IntStream.range(0, 200)
        .filter(i -> limits.delayForBlock(device, at("192.0.2.1")).isZero())
        .count();
  }

  private long admitted(IntFunction<String> device, IntFunction<String> address) {
    return IntStream.range(0, 200)
        .filter(i -> limits.delayFor(device.apply(i), at(address.apply(i))).isZero())
        .count();
  }

  /** Only a key of the limits: nothing is sent there. */
  private static InetSocketAddress at(String literal) {
    return new InetSocketAddress(literal, 5683);
  }
}
