package org.ubipri.prisec.gateway.activity;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.device.Architecture;
import org.ubipri.prisec.device.HardwareClass;
import org.ubipri.prisec.device.Simd;
import org.ubipri.prisec.device.Support;
import org.ubipri.prisec.gateway.database.Columns;
import org.ubipri.prisec.selection.ForwardSecrecy;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Offer;
import tools.jackson.databind.json.JsonMapper;

/** An offer as JSON. Ciphers go by their COSE ids, which are short and never change. */
record OfferColumn(
    List<Integer> ciphers,
    @Nullable String profile,
    List<String> hardware,
    int bytes,
    @Nullable String objective,
    int floor,
    @Nullable Boolean keyExchange) {

  static String write(Offer offer) {
    HardwareClass it = offer.hardwareClass();
    return JsonMapper.shared()
        .writeValueAsString(
            new OfferColumn(
                offer.ciphers().stream().map(Cipher::coseId).toList(),
                offer.profileId().orElse(null),
                Stream.of(it.architecture(), it.hardwareAes(), it.carrylessMultiply(), it.simd())
                    .map(Object::toString)
                    .toList(),
                offer.messageBytes(),
                Columns.text(offer.objective().orElse(null)),
                offer.minKeyBits(),
                offer.forwardSecrecy() != ForwardSecrecy.NONE));
  }

  static Offer read(String json) {
    return JsonMapper.shared().readValue(json, OfferColumn.class).toOffer();
  }

  private Offer toOffer() {
    Offer offer =
        Offer.any()
            .withCiphers(ciphers.stream().flatMap(id -> Cipher.byCoseId(id).stream()).toList())
            .withHardwareClass(
                new HardwareClass(
                    Architecture.parse(hardware.get(0)),
                    Support.parse(hardware.get(1)),
                    Support.parse(hardware.get(2)),
                    Simd.parse(hardware.get(3))))
            .withMessageBytes(bytes)
            .withMinKeyBits(floor)
            .withForwardSecrecy(
                Objects.requireNonNullElse(keyExchange, false)
                    ? ForwardSecrecy.PREFERRED
                    : ForwardSecrecy.NONE);
    offer = profile == null ? offer : offer.withProfileId(profile);
    return objective == null ? offer : offer.withObjective(Objective.parse(objective));
  }
}
