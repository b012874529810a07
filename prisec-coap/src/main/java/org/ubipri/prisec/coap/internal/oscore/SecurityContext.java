package org.ubipri.prisec.coap.internal.oscore;

import static org.ubipri.prisec.coap.internal.oscore.OscoreOption.MAX_PARTIAL_IV_BYTES;
import static org.ubipri.prisec.coap.internal.oscore.OscoreOption.NO_PARTIAL_IV;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;

/**
 * One end of an OSCORE context (RFC 8613, sections 3 and 8), over bytes and without I/O.
 *
 * <p>Every nonce is made here. It comes from a fresh sequence number or, once, from a request that
 * the replay window has just accepted; callers cannot supply one.
 */
public final class SecurityContext {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Keys(byte[] commonIv, SessionKey sender, SessionKey recipient) {}

  private final Cipher cipher;
  private final byte[] senderId;
  private final byte[] recipientId;
  private final byte @Nullable [] idContext;
  private final SequenceNumbers numbers;
  private final ReplayWindow window = new ReplayWindow();
  private final KeyCache cache;

  /** Only a durable context has a secret to go back to, and so can do without its keys. */
  private final @Nullable Supplier<MasterKey> durableMaster;

  private volatile @Nullable Keys keys;

  private SecurityContext(
      MasterKey master,
      @Nullable Supplier<MasterKey> durableMaster,
      byte[] senderId,
      byte[] recipientId,
      SequenceNumbers numbers,
      KeyCache cache) {
    this.cipher = master.cipher();
    this.senderId = senderId;
    this.recipientId = recipientId;
    this.idContext = master.idContext();
    this.numbers = numbers;
    this.cache = cache;
    this.durableMaster = durableMaster;
    this.keys = durableMaster == null ? derive(master, cipher.messageLimit()) : null;
  }

  /** A context whose keys are new and die with this process. It stops at its cipher's limit. */
  public static SecurityContext ephemeral(
      MasterKey master, byte[] senderId, byte[] recipientId, KeyCache cache) {
    return new SecurityContext(
        master, null, senderId, recipientId, SequenceNumbers.inMemory(), cache);
  }

  /**
   * A context whose keys outlive this process. An earlier process may have answered the same
   * request, so a response takes a nonce of its own until its request is {@link #provedNew}.
   */
  public static SecurityContext durable(
      Supplier<MasterKey> master,
      byte[] senderId,
      byte[] recipientId,
      SequenceNumbers numbers,
      KeyCache cache) {
    return new SecurityContext(master.get(), master, senderId, recipientId, numbers, cache);
  }

  private Keys derive(MasterKey master, long sealLimit) {
    return new Keys(
        master.commonIv(),
        new SessionKey(cipher, master.keyOf(senderId), sealLimit, cache),
        new SessionKey(cipher, master.keyOf(recipientId), 0, cache));
  }

  private Keys keys() {
    Keys derived = keys;
    if (derived == null) {
      derived = derive(Objects.requireNonNull(durableMaster).get(), Long.MAX_VALUE);
      keys = derived;
    }
    return derived;
  }

  public Cipher cipher() {
    return cipher;
  }

  public boolean isEphemeral() {
    return durableMaster == null;
  }

  public ReplayWindow window() {
    return window;
  }

  public SequenceNumbers numbers() {
    return numbers;
  }

  /** How many messages this end of an ephemeral context has protected. */
  public long sealed() {
    return keys().sender().sealed();
  }

  /** Whether a request names this context. Section 5.1 lets it leave out the ID Context. */
  public boolean isNamedBy(OscoreOption option) {
    return Arrays.equals(option.kid(), recipientId)
        && (option.kidContext() == null || Arrays.equals(option.kidContext(), idContext));
  }

  /** Encrypts a request in place, in a buffer that ends with room for the tag (section 8.1). */
  public Binding protectRequest(byte[] buffer) {
    long number = numbers.take();
    Binding binding = new Binding(number, AssociatedData.of(cipher, senderId, number));
    keys().sender().seal(nonce(senderId, number), binding.associatedData(), buffer);
    return binding;
  }

  /** The OSCORE option of a request from {@link #protectRequest}. */
  public byte[] optionOf(Binding request) {
    return OscoreOption.ofRequest(request.sequenceNumber(), senderId, idContext);
  }

  /** Starts on a received request. Nothing is trusted or recorded yet. */
  public Binding bind(long sequenceNumber) {
    return new Binding(sequenceNumber, AssociatedData.of(cipher, recipientId, sequenceNumber));
  }

  /** Returns a request's plaintext, or null if its tag is wrong (section 8.2). Changes nothing. */
  public byte @Nullable [] openRequest(Binding request, byte[] ciphertext) {
    byte[] nonce = nonce(recipientId, request.sequenceNumber());
    return keys().recipient().open(nonce, request.associatedData(), ciphertext);
  }

  /** Records a request that {@link #openRequest} verified, or returns false for a replay. */
  public boolean accept(Binding request) {
    boolean fresh = window.accept(request.sequenceNumber());
    if (fresh && isEphemeral()) {
      request.offerNonce();
    }
    return fresh;
  }

  /** The window is known to be whole, and no other server has accepted the request. */
  public void provedNew(Binding request) {
    // Otherwise a nonce of its own is safer: it stays unique if the peer's counter goes back.
    if (!isEphemeral() && numbers.areScarce()) {
      request.offerNonce();
    }
  }

  /** Reserves a number if need be, so that a request is not run and then left unanswered. */
  public void prepareToRespond() {
    if (!isEphemeral()) {
      numbers.prepare();
    }
  }

  /**
   * Encrypts a response in place, and returns its OSCORE option (section 8.3).
   *
   * @param observed whether it answers an Observe request, so that its Partial IV must order it
   */
  public byte[] protectResponse(Binding request, boolean observed, byte[] buffer) {
    long number = !observed && request.spendNonce() ? NO_PARTIAL_IV : numbers.take();
    byte[] nonce =
        number == NO_PARTIAL_IV
            ? nonce(recipientId, request.sequenceNumber())
            : nonce(senderId, number);
    keys().sender().seal(nonce, request.associatedData(), buffer);
    return OscoreOption.ofResponse(number);
  }

  /** Returns a response's plaintext, or null unless it answers that request (section 8.4). */
  public byte @Nullable [] openResponse(Binding request, OscoreOption option, byte[] ciphertext) {
    byte[] nonce =
        option.sequenceNumber() == NO_PARTIAL_IV
            ? nonce(senderId, request.sequenceNumber())
            : nonce(recipientId, option.sequenceNumber());
    return keys().recipient().open(nonce, request.associatedData(), ciphertext);
  }

  /** Frees what can be made again, as it will be for an exchange that is still open. */
  public void shrink() {
    Keys derived = keys;
    if (!isEphemeral()) {
      keys = null;
    }
    if (derived != null) {
      derived.sender().shrink();
      derived.recipient().shrink();
    }
  }

  /**
   * Ends an ephemeral context for good. An exchange that still refers to it then fails with a
   * {@code ProtectionException}.
   */
  public void erase() {
    keys().sender().erase();
    keys().recipient().erase();
  }

  /** Section 5.2: the id's length, the padded id and the padded Partial IV, XOR the Common IV. */
  private byte[] nonce(byte[] id, long sequenceNumber) {
    byte[] nonce = keys().commonIv().clone();
    int partialIvStart = nonce.length - MAX_PARTIAL_IV_BYTES;
    nonce[0] ^= (byte) id.length;
    for (int i = 0; i < id.length; i++) {
      nonce[partialIvStart - id.length + i] ^= id[i];
    }
    for (int i = 0; i < MAX_PARTIAL_IV_BYTES; i++) {
      nonce[nonce.length - 1 - i] ^= (byte) (sequenceNumber >>> (Byte.SIZE * i));
    }
    return nonce;
  }
}
