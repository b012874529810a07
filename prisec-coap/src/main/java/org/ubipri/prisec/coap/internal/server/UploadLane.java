package org.ubipri.prisec.coap.internal.server;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.bounds.QuotaMap;
import org.ubipri.prisec.coap.internal.oscore.ReplayWindow;
import org.ubipri.prisec.coap.internal.wire.Encoding;
import org.ubipri.prisec.internal.kdf.Hkdf;

/**
 * Decides which upload a block without a Request-Tag belongs to, among those of one device to one
 * method and URI. Only the newest can go on, and only with rising sequence numbers.
 *
 * <p>That settles late blocks, but not those of a client that runs two uploads at once. A client
 * sends one block for each 2.31, so each block that is taken leaves an <i>opening</i> for the next.
 * A block that fits the openings of two different bodies fails both.
 */
final class UploadLane {
  private static final int MAX_OPENINGS = 8;
  private static final int DIGEST_BYTES = 16;
  private static final byte[] NONE = {};

  /** By then a client has had its 2.31, or has retransmitted (RFC 7252, section 4.8). */
  private static final Duration FIRST_TIMEOUT = Duration.ofSeconds(3);

  /** An upload's first block. {@code size} is its Size1. */
  private record Start(VerifiedSource block, long number, @Nullable Integer size, long nanos) {}

  /** What may follow the block {@code after}. The digest is of the upload up to there. */
  @SuppressWarnings("ArrayRecordComponent") // Two equal openings are still two.
  private record Opening(Start start, VerifiedSource after, int offset, byte[] digest, long nanos) {
    long number() {
      return after.number();
    }
  }

  /** A block, with the digests of its upload before and after it. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Taken(int offset, boolean more, byte[] before, byte[] after, long nanos) {}

  /** Oldest first. */
  private final List<Opening> openings = new ArrayList<>(2);

  /** That of the upload which may go on. */
  private @Nullable Opening current;

  /** Whether the current upload has had a block that was only presumed to be its own. */
  private boolean presumed;

  /** The latest block that was joined, unless it was a first one, which may always come again. */
  private @Nullable Taken taken;

  private volatile @Nullable VerifiedSource latest;
  private volatile boolean unfinished;

  /** Returns why the block may not be joined, or null and counts it as joined or repeated. */
  @Nullable String judge(Request block, VerifiedSource arrival, long lateUpTo) {
    boolean isLate = arrival.number() <= lateUpTo || (latest != null && precedes(arrival, latest));
    String objection =
        block.getOptions().getBlock1().getNum() == 0
            ? judgeFirst(block, arrival, isLate)
            : judgeLater(block, arrival, isLate);
    unfinished = !openings.isEmpty();
    return objection;
  }

  /** It takes no lock, since the lane's may be held while a resource runs. */
  @Nullable VerifiedSource latestIfUnfinished() {
    return unfinished ? latest : null;
  }

  private @Nullable String judgeFirst(Request block, VerifiedSource arrival, boolean isLate) {
    if (isLate) {
      return "The first block of an earlier upload arrived late.";
    }
    long now = ClockUtil.nanoRealtime();
    current = null;
    taken = null;
    openings.removeIf(opening -> now - opening.nanos >= QuotaMap.GIVEN_UP.toNanos());
    if (openings.size() >= MAX_OPENINGS) {
      return "Too many uploads to one URI are unfinished, and have no Request-Tag.";
    }
    presumed = false;
    long number = arrival.number();
    Start start = new Start(arrival, number, block.getOptions().getSize1(), now);
    take(block, arrival, start, lastingOptionsOf(block));
    return null;
  }

  private @Nullable String judgeLater(Request block, VerifiedSource arrival, boolean isLate) {
    int offset = block.getOptions().getBlock1().getOffset();
    Opening own = current;
    if (!isLate && isRepeat(block, arrival)) {
      return null;
    }
    if (isLate || own == null || own.offset != offset || !mayContinue(own, arrival)) {
      closeOpeningOf(offset, arrival);
      if (own != null && presumed && !precedes(arrival, own.start)) {
        // It was sent since this upload began, so the block that was presumed may be another's.
        current = null;
      }
      return "A block belongs to an upload that has ended, or came out of order.";
    }
    openings.remove(own);
    current = null;
    taken = null;
    List<Opening> rivals =
        openings.stream()
            .filter(it -> it.offset == offset && !Arrays.equals(it.digest, own.digest))
            .toList();
    presumed |= !rivals.isEmpty();
    if (!haveBeenUsed(rivals, own.start) || (presumed && contradictsSize(block, own.start))) {
      return "A block could belong to either of two uploads. Give each upload a Request-Tag.";
    }
    take(block, arrival, own.start, own.digest);
    return null;
  }

  /**
   * Whether the latest block has come again as a new message, and no other upload could have sent
   * it. A last block must have no twin either, as each of two equal uploads is to run.
   */
  private boolean isRepeat(Request block, VerifiedSource arrival) {
    Taken last = taken;
    BlockOption position = block.getOptions().getBlock1();
    return last != null
        && !presumed
        && last.offset == position.getOffset()
        && last.more == position.isM()
        && ClockUtil.nanoRealtime() - last.nanos < QuotaMap.GIVEN_UP.toNanos()
        && sessionMayFollow(Objects.requireNonNull(latest), arrival)
        && openings.stream()
            .allMatch(
                it ->
                    last.more
                        && (it.offset != last.offset || Arrays.equals(it.digest, last.before)))
        && Arrays.equals(last.after, digestOf(block, last.before));
  }

  /** An address proves nothing, so a change of it counts only where there is doubt. */
  private boolean mayContinue(Opening own, VerifiedSource next) {
    boolean alone =
        !presumed
            && openings.stream()
                .allMatch(it -> it.offset != own.offset || Arrays.equals(it.digest, own.digest));
    return alone ? sessionMayFollow(own.after, next) : mayFollow(own.after, next);
  }

  private static byte[] digestOf(Request block, byte[] before) {
    return Hkdf.derive(block.getPayload(), before, NONE, DIGEST_BYTES);
  }

  private void take(Request block, VerifiedSource arrival, Start start, byte[] before) {
    latest = arrival;
    BlockOption position = block.getOptions().getBlock1();
    byte[] digest = digestOf(block, before);
    if (position.getNum() > 0) {
      taken =
          new Taken(position.getOffset(), position.isM(), before, digest, ClockUtil.nanoRealtime());
    }
    if (position.isM()) {
      int offset = position.getOffset() + block.getPayloadSize();
      current = new Opening(start, arrival, offset, digest, ClockUtil.nanoRealtime());
      openings.add(current);
    }
  }

  /** A refused block has used up an opening. The newest goes, so that abandoned ones expire. */
  private void closeOpeningOf(int offset, VerifiedSource arrival) {
    for (int i = openings.size() - 1; i >= 0; i--) {
      Opening opening = openings.get(i);
      if (opening.offset == offset
          && !opening.equals(current)
          && mayFollow(opening.after, arrival)
          && !precedes(arrival, opening.after)) {
        openings.remove(i);
        return;
      }
    }
  }

  /**
   * Whether each rival's next block seems to have left before the current upload began, and been
   * lost. So it is when a client gives up or restarts, and then uploads again. For each, a sequence
   * number in between has never arrived, and the client cannot still be waiting for its 2.31.
   */
  private static boolean haveBeenUsed(List<Opening> rivals, Start start) {

    long number = start.number - 1;
    long oldestKnown = start.number - ReplayWindow.SIZE;
    for (int i = rivals.size() - 1; i >= 0; i--, number--) {
      Opening rival = rivals.get(i);
      long last = Math.max(rival.number(), oldestKnown);
      while (number > last && !start.block.isMissing(number)) {
        number--;
      }
      if (number <= last
          || !rival.after.session().equals(start.block.session())
          || rival.after.wasRepeated()
          || start.nanos - rival.nanos < FIRST_TIMEOUT.toNanos()) {
        return false;
      }
    }
    return true;
  }

  /** Size1 may be an estimate (RFC 7959, section 4), so it counts only where there is doubt. */
  private static boolean contradictsSize(Request block, Start start) {
    OptionSet options = block.getOptions();
    int end = options.getBlock1().getOffset() + block.getPayloadSize();
    return start.size != null
        && ((options.hasSize1() && !Objects.equals(options.getSize1(), start.size))
            || (!options.getBlock1().isM() && end != start.size));
  }

  private static boolean precedes(VerifiedSource one, VerifiedSource other) {
    return one.session().equals(other.session()) && one.number() < other.number();
  }

  private static boolean precedes(VerifiedSource block, Start start) {
    return block.session().equals(start.block.session()) && block.number() < start.number;
  }

  private static boolean mayFollow(VerifiedSource before, VerifiedSource next) {
    return before.getPeerAddress().equals(next.getPeerAddress()) && sessionMayFollow(before, next);
  }

  /**
   * Numbers of two sessions cannot be compared. A grant's blocks are still later than another's,
   * since a grant that was replaced admits none.
   */
  private static boolean sessionMayFollow(VerifiedSource before, VerifiedSource next) {
    return before.session().equals(next.session())
        || (before.isUnderGrant() && next.isUnderGrant());
  }

  /** The assembled request gets its first block's options, so they are part of what was sent. */
  private static byte[] lastingOptionsOf(Request block) {
    List<Option> options = block.getOptions().asSortedList();
    options.removeIf(option -> option.getNumber() == StandardOptionRegistry.ECHO.getNumber());
    return Encoding.outer(options, NONE);
  }
}
