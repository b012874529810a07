package org.ubipri.prisec.coap.internal.layer;

import java.util.ArrayList;
import java.util.List;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.jspecify.annotations.Nullable;

/**
 * What the next try of one message will say.
 *
 * @param message the request or block that the layers above handed down
 * @param round the call's round when they did
 * @param tries how many tries came before, each of which the peer turned down without running it
 * @param challenges how many of those drew an Echo challenge
 * @param claim what to send instead, because the message has run and its response is held
 */
record Plan(
    Request message,
    int round,
    int tries,
    int challenges,
    @Nullable Option echo,
    @Nullable Request claim) {

  Plan(Request message, int round) {
    this(message, round, 0, 0, null, null);
  }

  Plan again() {
    return new Plan(message, round, tries + 1, challenges, null, claim);
  }

  Plan answering(Option challenge) {
    return new Plan(message, round, tries + 1, challenges + 1, challenge, claim);
  }

  Plan claiming(byte[] ticket) {
    return new Plan(message, round, tries + 1, challenges, null, WellKnown.claim(ticket));
  }

  Request content() {
    return claim == null ? message : claim;
  }

  List<Option> extraOptions(byte @Nullable [] requestTag) {
    if (echo == null && requestTag == null) {
      return List.of();
    }
    List<Option> extras = new ArrayList<>();
    if (echo != null) {
      extras.add(echo);
    }
    if (requestTag != null) {
      extras.add(StandardOptionRegistry.REQUEST_TAG.create(requestTag));
    }
    return extras;
  }

  /** Without the messages, which would print their plaintext. */
  @Override
  public String toString() {
    return "Plan[round=" + round + ", tries=" + tries + "]";
  }
}
