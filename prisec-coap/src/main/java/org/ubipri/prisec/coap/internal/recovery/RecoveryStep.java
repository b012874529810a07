package org.ubipri.prisec.coap.internal.recovery;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.grant.RequestId;
import org.ubipri.prisec.coap.internal.session.ClockReading;

/**
 * One try at getting the response to one message.
 *
 * @param round the call's round when the message was handed down
 * @param tries how many tries came before
 * @param challenges how many of those drew an Echo challenge
 * @param original how the message itself last went out, if it is unsafe and has done so
 * @param ticket what a claim says
 */
@SuppressWarnings("ArrayRecordComponent") // Steps are never compared.
public record RecoveryStep(
    int round,
    Part part,
    Purpose purpose,
    int tries,
    int challenges,
    byte @Nullable [] echo,
    @Nullable Sent original,
    byte @Nullable [] ticket) {

  /** Where a message stands in its request. */
  public enum Part {
    /** A block of an upload that runs nothing yet. */
    EARLY_BLOCK,
    /** The whole request, or its last block. */
    DECISIVE,
    /** It asks for more of a response that has begun to arrive. */
    RESPONSE_BLOCK
  }

  /** What goes out. */
  public enum Purpose {
    MESSAGE,
    CLAIM,
    INQUIRY
  }

  /**
   * A message's first transmission.
   *
   * @param id null unless it was under a named grant
   */
  public record Sent(@Nullable RequestId id, ClockReading at, boolean hadEcho) {}

  public boolean isFirst() {
    return tries == 0 && purpose == Purpose.MESSAGE;
  }

  public RecoveryStep sentAs(Sent sent) {
    return new RecoveryStep(round, part, purpose, tries, challenges, echo, sent, ticket);
  }

  /** The id to inquire about, if the server can be asked. */
  @Nullable RequestId id() {
    return original == null ? null : original.id();
  }

  RecoveryStep again() {
    return new RecoveryStep(round, part, purpose, tries + 1, challenges, null, original, ticket);
  }

  RecoveryStep answering(byte[] challenge) {
    return new RecoveryStep(
        round, part, purpose, tries + 1, challenges + 1, challenge, original, ticket);
  }

  RecoveryStep claiming(byte[] held) {
    return new RecoveryStep(
        round, part, Purpose.CLAIM, tries + 1, challenges, null, original, held);
  }

  /** Not counted as a try, since a slow request is asked about again and again. */
  RecoveryStep inquiring() {
    return new RecoveryStep(round, part, Purpose.INQUIRY, tries, challenges, null, original, null);
  }
}
