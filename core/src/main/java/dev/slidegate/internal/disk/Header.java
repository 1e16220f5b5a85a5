package dev.slidegate.internal.disk;

import dev.slidegate.internal.text.SettingException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * What a directory says of itself. It fits in one sector, so it is replaced whole or not at all.
 *
 * @param secret what keys' fingerprints and labels are made with
 * @param firstFile the number of the log's first file
 * @param forcedAddress up to here the log is surely on the disk, so that a flaw is no torn write
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Header(byte[] secret, int firstFile, long forcedAddress) {
  static final int SECRET_BYTES = 32;

  private static final long MAGIC = 0x536c_6964_6567_6174L; // "Slidegat"

  /** Rises with any change to the records, to a window's bytes or to how keys are fingerprinted. */
  private static final int FORMAT = 1;

  private static final int BYTES = 60;

  static Header read(RandomAccessFile file, Folder folder) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(BYTES);
    file.seek(0);
    file.readFully(bytes.array(), 0, (int) Math.min(BYTES, file.length()));
    boolean ours = bytes.getLong() == MAGIC;
    int format = bytes.getInt();
    if (ours && format > FORMAT) {
      throw new SettingException(
          "The data directory %s has format %d, which is newer than this release's %d"
              .formatted(folder, format, FORMAT),
          "Run the release that wrote it, or move the directory away to start with nothing counted. Its files are unchanged.");
    }
    if (!ours || bytes.getInt(BYTES - Integer.BYTES) != checksum(bytes)) {
      throw folder.damaged(Folder.HEADER + " is not as it was written");
    }
    byte[] secret = new byte[SECRET_BYTES];
    bytes.get(secret);
    return new Header(secret, bytes.getInt(), bytes.getLong());
  }

  void write(RandomAccessFile file) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(BYTES);
    bytes.putLong(MAGIC).putInt(FORMAT).put(secret).putInt(firstFile).putLong(forcedAddress);
    bytes.putInt(checksum(bytes));
    file.seek(0);
    file.write(bytes.array());
    file.getFD().sync();
  }

  private static int checksum(ByteBuffer bytes) {
    CRC32C checksum = new CRC32C();
    checksum.update(bytes.slice(0, BYTES - Integer.BYTES));
    return (int) checksum.getValue();
  }
}
