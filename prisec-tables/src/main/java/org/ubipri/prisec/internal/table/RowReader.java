package org.ubipri.prisec.internal.table;

import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;

/** Feeds the CSV parser, and stops it in a row without end, whose cells would fill the memory. */
final class RowReader extends FilterReader {
  /** Give or take the parser's buffer, since it reads ahead. */
  static final int MAX_ROW_LENGTH = 65_536;

  private int readInRow;

  RowReader(Reader text) {
    super(text);
  }

  void startRow() {
    readInRow = 0;
  }

  boolean isOverLimit() {
    return readInRow > MAX_ROW_LENGTH;
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    if (isOverLimit()) {
      throw new IOException("The row is too long");
    }
    int count = super.read(buffer, offset, length);
    readInRow += count;
    return count;
  }
}
