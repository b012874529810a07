// Downloads a file through the gateway. Stop it at any moment, and the next run goes on from there.
#include <prisec_download.h>
#include <stdio.h>
#include <unistd.h>

#include "device.h"
#include "file_storage.h"

static bool write_block(void* user, uint32_t offset, const uint8_t* data, size_t length) {
  const prisec_storage* file = user;
  return (offset > 0 || ftruncate(*(int*)file->user, 0) == 0) &&
         file->write(file->user, offset, data, length);
}

static const char* cause_of(prisec_download_result result) {
  switch (result) {
    case PRISEC_DOWNLOAD_TOO_LARGE:
      return "The file is too large.";
    case PRISEC_DOWNLOAD_UNSTABLE:
      return "The file keeps changing.";
    case PRISEC_DOWNLOAD_NOT_STORED:
      return "The file or its progress cannot be written.";
    default:
      return "The gateway sent a block that does not belong.";
  }
}

int main(int argc, char** argv) {
  if (argc != 7) {
    fprintf(stderr, "Usage: %s STORAGE HOST PORT PATH FILE PROGRESS_FILE\n", argv[0]);
    return 2;
  }
  posix_device device;
  prisec_storage file;
  int descriptors[2];
  prisec_download download = {
      .path = argv[4], .write = write_block, .user = &file, .max_size = UINT32_C(16) << 20};
  if (!device_open(&device, argv[1], argv[2], argv[3]) ||
      !file_storage_open(&file, &descriptors[0], argv[5], true) ||
      !file_storage_open(&download.progress, &descriptors[1], argv[6], true)) {
    return 1;
  }
  // The progress counts for nothing if the file has been deleted.
  download.afresh = lseek(descriptors[0], 0, SEEK_END) == 0;
  prisec_status status = prisec_download_start(&device.client, &download);
  if (!device_check(status)) {
    return 1;
  }
  const unsigned long first = download.offset;

  prisec_reply reply;
  prisec_download_result result = PRISEC_DOWNLOAD_NO_NEWS;
  while (result == PRISEC_DOWNLOAD_NO_NEWS) {
    status = device_poll(&device, &reply);
    result = prisec_download_take(&download, status, &reply);
  }

  if (result == PRISEC_DOWNLOAD_COMPLETE) {
    printf("Has all %lu bytes, after a start at %lu.\n", (unsigned long)download.size, first);
  } else if (result == PRISEC_DOWNLOAD_UNCHANGED) {
    puts("The file has not changed.");
  } else if (result != PRISEC_DOWNLOAD_FAILED) {
    fprintf(stderr, "%s\n", cause_of(result));
  } else if (device_check(status)) {
    fprintf(stderr, "The gateway answered %d.%02d.\n", reply.code >> 5, reply.code & 31);
  }
  return result == PRISEC_DOWNLOAD_COMPLETE || result == PRISEC_DOWNLOAD_UNCHANGED ? 0 : 1;
}
