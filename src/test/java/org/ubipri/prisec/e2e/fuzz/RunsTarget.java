package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.require;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.zip.CRC32C;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.coap.context.FileContextStore;
import org.ubipri.prisec.coap.context.RunRecords;
import org.ubipri.prisec.coap.context.TenureStore.Ended;

/**
 * Reads the input as each file of the run records, as it is and with a checksum added, since the
 * fuzzer would not find one.
 */
final class RunsTarget implements Target {
  private static final int TENURE = 7;
  private static final int SLOT_BYTES = 32;
  private static final long CLAIMED = 1000;

  private final Path folder = Inputs.scratch();
  private final Path accepted = folder.resolve("accepted");
  private final Path promise = folder.resolve("00000007.tenure");
  private final Path handover = folder.resolve("00000007.handover");
  private final Enrolment device;
  private final byte[] goodSlot;
  private final byte[] goodPromise;
  private final byte[] goodHandover;

  RunsTarget() throws IOException {
    try (FileContextStore store = FileContextStore.open(Inputs.scratch())) {
      store.enrol("lamp", Cipher.AES_128_GCM);
      device = store.find("lamp").orElseThrow();
    }
    try (RunRecords records = RunRecords.open(folder)) {
      await(records.claim(device, CLAIMED));
      await(records.tenures().begin(TENURE, Duration.ofSeconds(3)));
      await(records.tenures().end(TENURE, new byte[] {(byte) 0x80}));
    }
    goodSlot = Arrays.copyOf(Files.readAllBytes(accepted), SLOT_BYTES);
    goodPromise = Files.readAllBytes(promise);
    goodHandover = Files.readAllBytes(handover);
  }

  @Override
  public List<byte[]> samples() {
    return List.of(goodPromise, unsealed(goodPromise), goodHandover, unsealed(goodHandover));
  }

  @Override
  public boolean test(byte[] input) throws IOException {
    boolean asItIs = testFile(input);
    return testFile(sealed(input)) || asItIs;
  }

  private boolean testFile(byte[] file) throws IOException {
    int slots = (file.length + SLOT_BYTES - 1) / SLOT_BYTES;
    Inputs.saved(
        accepted,
        ByteBuffer.allocate((slots + 1) * SLOT_BYTES)
            .put(file)
            .put(slots * SLOT_BYTES, goodSlot)
            .array());
    boolean isPromise = handoverFrom(file, goodHandover).length > 0;
    require(!isPromise || file.length == goodPromise.length, "a promise of another size");
    byte[] content = handoverFrom(goodPromise, file);
    byte[] itsFile = ByteBuffer.allocate(4 + content.length).putInt(TENURE).put(content).array();
    require(content.length == 0 || Arrays.equals(file, sealed(itsFile)), "a damaged handover");
    return isPromise || content.length > 0;
  }

  private byte[] handoverFrom(byte[] promiseFile, byte[] handoverFile) throws IOException {
    Inputs.saved(promise, promiseFile);
    Inputs.saved(handover, handoverFile);
    try (RunRecords records = RunRecords.open(folder)) {
      require(!await(records.claim(device, CLAIMED)), "one slot has spoiled another");
      Ended ended = await(records.tenures().endOf(TENURE)).orElseThrow();
      require(!ended.ago().isNegative(), "a tenure ends in the future");
      return ended.handover();
    }
  }

  private static byte[] sealed(byte[] record) {
    CRC32C crc = new CRC32C();
    crc.update(record);
    return ByteBuffer.allocate(record.length + 4).put(record).putInt((int) crc.getValue()).array();
  }

  private static byte[] unsealed(byte[] file) {
    return Arrays.copyOf(file, file.length - 4);
  }

  private static <T> T await(CompletionStage<T> stage) {
    return stage.toCompletableFuture().join();
  }
}
