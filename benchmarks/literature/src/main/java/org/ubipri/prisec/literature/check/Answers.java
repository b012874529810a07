package org.ubipri.prisec.literature.check;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.bouncycastle.util.Arrays;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.TextFiles;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.literature.catalogue.Entry;
import org.ubipri.prisec.literature.catalogue.VectorFile;
import org.ubipri.prisec.literature.engine.Message;

/** Reads {@code .rsp} files: records of {@code Name = HEX} lines, with blank lines between them. */
final class Answers {
  private static final byte[] NONE = {};
  private static final int GCM_BLOCK_BYTES = 16;
  private static final byte[] GCM_FIRST_COUNTER = {0, 0, 0, 2};

  private Answers() {}

  /** The records that have the entry's sizes, of which there must be one. */
  static List<Answer> read(Entry entry, VectorFile source, Path file) {
    List<Answer> answers =
        records(file).stream()
            .filter(record -> record.fields().entrySet().containsAll(source.only().entrySet()))
            .flatMap(record -> convert(record.answer(), source.reading()).stream())
            .filter(answer -> fits(entry, answer))
            .toList();
    if (answers.isEmpty()) {
      throw new InvalidInputException(file + " has no record with the sizes of " + entry + ".");
    }
    return answers;
  }

  private static boolean fits(Entry entry, Answer answer) {
    Message message = answer.message();
    int length = message.data().length;
    return message.key().length == entry.keyBytes()
        && message.iv().length == entry.ivBytes()
        && answer.sealed().length == length + entry.tagBytes()
        // SIMON and SPECK have one key size for two block sizes.
        && (entry.ivBytes() > 0 || length == entry.blockBytes());
  }

  private static Optional<Answer> convert(Answer answer, VectorFile.Reading reading) {
    Message given = answer.message();
    byte[] counter = Arrays.concatenate(given.iv(), GCM_FIRST_COUNTER);
    byte[] ciphertext = Arrays.copyOf(answer.sealed(), given.data().length);
    return switch (reading) {
      case PLAIN -> Optional.of(answer);
      case REVERSED ->
          Optional.of(
              new Answer(
                  answer.place(),
                  new Message(
                      Arrays.reverse(given.key()), NONE, NONE, Arrays.reverse(given.data())),
                  Arrays.reverse(answer.sealed())));
      case COUNTER_MODE ->
          Optional.of(
                  new Answer(
                      answer.place(),
                      new Message(given.key(), counter, NONE, given.data()),
                      ciphertext))
              .filter(unused -> ciphertext.length > 0);
      case COUNTER_BLOCK -> {
        byte[] keystream = Arrays.copyOf(ciphertext, Math.min(GCM_BLOCK_BYTES, ciphertext.length));
        for (int i = 0; i < keystream.length; i++) {
          keystream[i] ^= given.data()[i];
        }
        yield Optional.of(
            new Answer(answer.place(), new Message(given.key(), NONE, NONE, counter), keystream));
      }
    };
  }

  private static List<Paragraph> records(Path file) {
    List<String> lines = TextFiles.read(file).lines().map(String::strip).toList();
    List<Paragraph> records = new ArrayList<>();
    Paragraph open = null;
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i);
      String place = file + ":" + (i + 1);
      if (line.isEmpty()) {
        open = null;
      } else if (!line.startsWith("#") && !line.startsWith("[")) {
        if (open == null) {
          open = new Paragraph(place, new HashMap<>());
          records.add(open);
        }
        String[] pair = line.split("\\s*=\\s*", 2);
        if (pair.length < 2
            || open.fields().put(pair[0].toLowerCase(Locale.ROOT), pair[1]) != null) {
          throw new InvalidInputException(
              "%s: expected a new 'Name = value' or a blank line, not %s."
                  .formatted(place, Text.quote(line)));
        }
      }
    }
    return records;
  }

  private record Paragraph(String place, Map<String, String> fields) {
    Answer answer() {
      if (!fields.keySet().containsAll(List.of("key", "pt", "ct"))) {
        throw new InvalidInputException(place + ": a record needs Key, PT and CT.");
      }
      return new Answer(
          place, new Message(bytes("Key"), bytes("Nonce"), bytes("AD"), bytes("PT")), bytes("CT"));
    }

    private byte[] bytes(String name) {
      try {
        return HexFormat.of().parseHex(fields.getOrDefault(name.toLowerCase(Locale.ROOT), ""));
      } catch (IllegalArgumentException e) {
        throw new InvalidInputException(place + ": " + name + " is not whole bytes in hex.", e);
      }
    }
  }
}
