package org.ubipri.prisec.gateway.forwarding.downloads;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;

/** Turns text into UTF-8 piece by piece, though a piece may end within a character. */
final class Recoder {
  private final CharsetDecoder decoder;
  private ByteBuffer rest = ByteBuffer.allocate(0);

  Recoder(Charset charset) {
    this.decoder =
        charset
            .newDecoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .onUnmappableCharacter(CodingErrorAction.REPLACE);
  }

  byte[] recode(byte[] piece, boolean last) {
    rest = ByteBuffer.allocate(rest.remaining() + piece.length).put(rest).put(piece).flip();
    CharBuffer text =
        CharBuffer.allocate((int) Math.ceil(rest.remaining() * decoder.maxCharsPerByte()) + 2);
    decoder.decode(rest, text, last);
    if (last) {
      decoder.flush(text);
    }
    return text.flip().toString().getBytes(StandardCharsets.UTF_8);
  }
}
