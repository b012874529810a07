package org.ubipri.prisec.coap.context;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;

class FileContextStoreTest {
  private static final String AWKWARD_NAME = "../lamp \"é\"\n";

  @TempDir private Path parent;

  private long reservedBelow;

  private Path folder() {
    return parent.resolve("contexts");
  }

  private Path fileOf(Credentials credentials) {
    return folder().resolve(HexFormat.of().formatHex(credentials.senderId()) + ".json");
  }

  private Credentials enrolAndUse() {
    try (FileContextStore store = FileContextStore.open(folder())) {
      Credentials credentials = store.enrol(AWKWARD_NAME, Cipher.LEA_256_GCM, new byte[] {7});
      reservedBelow = store.reserve(store.find(AWKWARD_NAME).orElseThrow(), 4096) + 4096;
      return credentials;
    }
  }

  @Test
  void devicesAndCountersOutliveTheProcess() {
    Credentials credentials = enrolAndUse();

    try (FileContextStore store = FileContextStore.open(folder())) {
      Enrolment found = store.findBySenderId(credentials.senderId(), null).orElseThrow();
      assertThat(found).isEqualTo(new Enrolment(AWKWARD_NAME, credentials));
      assertThat(store.findBySenderId(credentials.senderId(), new byte[] {8})).isEmpty();
      assertThat(store.reserve(found, 1)).isEqualTo(reservedBelow);
      assertThat(store.devices()).containsExactly(AWKWARD_NAME);
    }
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void onlyTheOwnerCanReadIt() throws IOException {
    Path file = fileOf(enrolAndUse());

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder())))
        .isEqualTo("rwx------");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }

  @Test
  void rotationAndRemovalLastAndStopTheOldContextsReservations() {
    try (FileContextStore store = FileContextStore.open(folder())) {
      Credentials old = store.enrol("lamp", Cipher.AES_256_GCM);
      store.enrol("door", Cipher.AES_256_GCM);
      Credentials rotated = store.rotate("lamp");
      store.remove("door");

      assertThat(rotated.masterSecret()).isNotEqualTo(old.masterSecret());
      assertThat(rotated.senderId()).isEqualTo(old.senderId());
      assertThat(
              catchThrowableOfType(
                      ProtectionException.class, () -> store.reserve(new Enrolment("lamp", old), 1))
                  .reason())
          .isEqualTo(Reason.OWNERSHIP_LOST);
      assertThatThrownBy(() -> store.enrol("lamp", Cipher.AES_256_GCM))
          .hasMessageContaining("enrolled already");
      assertThatThrownBy(() -> store.rotate("door")).hasMessageContaining("No device");
    }
    try (FileContextStore store = FileContextStore.open(folder())) {
      assertThat(store.devices()).containsExactly("lamp");
    }
  }

  @Test
  void aSecondUserIsTurnedAwayUntilTheFirstCloses() {
    try (FileContextStore first = FileContextStore.open(folder())) {
      assertThatExceptionOfType(UnavailableException.class)
          .isThrownBy(() -> FileContextStore.open(folder().resolve(".")))
          .withMessageContaining("in use");
      first.enrol("lamp", Cipher.AES_256_GCM);
    }
    try (FileContextStore second = FileContextStore.open(folder())) {
      assertThat(second.devices()).containsExactly("lamp");
    }
  }

  @Test
  void noDamageToAFileGivesAnotherContextOrCounter() throws IOException {
    Credentials credentials = enrolAndUse();
    Path file = fileOf(credentials);
    byte[] whole = Files.readAllBytes(file);
    ContextRecord original = ContextRecord.read(file);
    String secret = HexFormat.of().formatHex(credentials.masterSecret());
    int refused = 0;

    for (int i = 0; i < 2 * whole.length; i++) {
      byte[] damaged = Arrays.copyOf(whole, Math.min(i, whole.length));
      if (i >= whole.length) {
        damaged[i - whole.length] ^= 1;
      }
      Files.write(file, damaged);
      try {
        FileContextStore.open(folder()).close();
        assertThat(ContextRecord.read(file)).isEqualTo(original);
      } catch (InvalidInputException e) {
        assertThat(e.getMessage())
            .contains(file.toString())
            .doesNotContain(secret.substring(20, 36));
        refused++;
      }
      assertThat(file).hasBinaryContent(damaged);
    }

    assertThat(refused).isGreaterThan(2 * whole.length - 5);
  }

  @Test
  void aCopiedRecordIsRefused() throws IOException {
    Files.copy(fileOf(enrolAndUse()), folder().resolve("copy.json"));

    assertThatThrownBy(() -> FileContextStore.open(folder())).hasMessageContaining("copy.json");
  }

  @Test
  void aFailedWriteGivesNoNumbersAndLeavesTheRecordWhole() throws IOException {
    Path file = fileOf(enrolAndUse());
    Path obstacle = Files.createDirectories(Path.of(file + ".prisec-tmp", "in the way"));
    try (FileContextStore store = FileContextStore.open(folder())) {
      Enrolment enrolment = store.find(AWKWARD_NAME).orElseThrow();

      assertThatExceptionOfType(UnavailableException.class)
          .isThrownBy(() -> store.reserve(enrolment, 10))
          .withMessageContaining("Cannot write " + file);

      Files.delete(obstacle);
      assertThat(store.reserve(enrolment, 10)).isEqualTo(reservedBelow);
    }
  }

  @Test
  void aWriteThatFailedAfterItsRenameDoesNotWedgeTheContext() throws IOException {
    Path file = fileOf(enrolAndUse());
    ContextRecord before = ContextRecord.read(file);
    StoredContext stored = new StoredContext(file, before);
    Path obstacle = Files.createDirectories(Path.of(file + ".prisec-tmp", "in the way"));
    assertThatThrownBy(() -> stored.reserve(10, 0)).isInstanceOf(UnavailableException.class);
    Files.delete(obstacle);

    Files.write(
        file,
        new ContextRecord(before.device(), before.credentials(), reservedBelow + 10).toJson());

    assertThat(stored.reserve(10, 0)).isEqualTo(reservedBelow + 10);
  }

  @Test
  void threadsNeverShareANumber() {
    try (FileContextStore store = FileContextStore.open(folder())) {
      Enrolment lamp = new Enrolment("lamp", store.enrol("lamp", Cipher.AES_256_GCM));
      long first = store.reserve(lamp, 1) + 1;

      assertThat(IntStream.range(0, 40).parallel().mapToLong(i -> store.reserve(lamp, 1)).sorted())
          .isEqualTo(LongStream.range(first, first + 40).boxed().toList());
    }
  }
}
