package org.ubipri.prisec.coap.context;

import java.nio.file.Path;
import java.util.concurrent.CompletionStage;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.io.PrivateFiles;

/**
 * What a server must remember so that no request runs twice across a restart: when it ran, and
 * which sequence numbers it accepted. It is for a {@link ContextStore} that one process has to
 * itself, and <b>the caller must hold the lock that makes it so</b>.
 *
 * <p>The folder holds no secrets. Leave it out of backups: an old copy would date a tenure's end
 * too early. Stages complete on the threads that write, so what depends on them must not block.
 */
public final class RunRecords implements AutoCloseable {
  private final AcceptedNumbers accepted;
  private final TenureFiles tenures;

  private RunRecords(Path folder) {
    PrivateFiles.createFolder(folder);
    accepted = new AcceptedNumbers(folder.resolve("accepted"), System::nanoTime);
    tenures = new TenureFiles(folder, System::currentTimeMillis, System::nanoTime);
  }

  /**
   * Opens the records, creating the folder if need be.
   *
   * @throws UnavailableException if the folder cannot be created or read
   */
  public static RunRecords open(Path folder) {
    return new RunRecords(folder);
  }

  /** For {@link ContextStore#tenures}. */
  public TenureStore tenures() {
    return tenures;
  }

  /**
   * For {@link ContextStore#claim(Enrolment, long, boolean)}, when a request has an effect. It is
   * false if an earlier opening recorded this number or a higher one for the secret, and otherwise
   * true once the number is on stable storage. Within one opening, finding copies is left to the
   * server's replay window.
   *
   * <p>The stage fails with {@link UnavailableException} while the disk is full or too slow.
   */
  public CompletionStage<Boolean> claim(Enrolment enrolment, long sequenceNumber) {
    return accepted.claim(enrolment.credentials(), sequenceNumber);
  }

  /** For {@link ContextStore#claimUnchallenged}. The secret's record is then kept for good. */
  public CompletionStage<Boolean> claimUnchallenged(
      Enrolment enrolment, long sequenceNumber, boolean mustBeHighest) {
    return accepted.claim(enrolment.credentials(), sequenceNumber, true, mustBeHighest);
  }

  /** Finishes the writes that wait. Later ones fail. */
  @Override
  public void close() {
    accepted.close();
    tenures.close();
  }
}
