// Fetches a file in blocks. It resumes after an outage or a reset, and never joins two versions.
//
// Fill in a prisec_download, start it, and pass it each result of prisec_poll. The rules at the top
// of prisec.h hold here too.
#ifndef PRISEC_DOWNLOAD_H_
#define PRISEC_DOWNLOAD_H_

#include "prisec.h"

#ifdef __cplusplus
extern "C" {
#endif

// The bytes that a download's `progress` needs.
#define PRISEC_DOWNLOAD_STORAGE_SIZE 52

// One of the values below. New ones will follow the last, and mean failure.
typedef uint8_t prisec_download_result;

enum {
  PRISEC_DOWNLOAD_NO_NEWS,    // it goes on, or the poll's result was not its own
  PRISEC_DOWNLOAD_COMPLETE,   // the whole file has been written, and `offset` is its length
  PRISEC_DOWNLOAD_UNCHANGED,  // the same, by an earlier download; nothing was written now

  // After a failure, the next start resumes.
  PRISEC_DOWNLOAD_FAILED,     // the poll's status, or else its reply's code, says why
  PRISEC_DOWNLOAD_TOO_LARGE,  // for `max_size`
  PRISEC_DOWNLOAD_UNSTABLE,   // the file has changed four times since the start
  PRISEC_DOWNLOAD_BAD_BLOCK,  // not the block that was asked for, or one without an ETag
  PRISEC_DOWNLOAD_NOT_STORED  // `write` or `progress` has failed
};

// As stored. Numbers are big-endian. It is private.
typedef struct {
  uint8_t etag_length;
  uint8_t etag[8];
  uint8_t size[4];
  uint8_t offset[4];
  uint8_t complete;
} prisec_download_entry;

// The fields up to `max_size` are required. All must stay as they are until the download ends.
typedef struct prisec_download {
  const char* path;
  // Stores a block, and returns true once it is durable. Blocks come in order. After a reset they
  // go on from the latest checkpoint, and for another version of the file from zero. So a block
  // at zero ends the file that was there.
  bool (*write)(void* user, uint32_t offset, const uint8_t* data, size_t length);
  // Where the download notes how far it has come: not the client's record, and one place for each
  // place that `write` fills. It needs no preparation.
  prisec_storage progress;
  // The room that `write` has. No byte is written beyond it.
  uint32_t max_size;

  // Passed to `write`.
  void* user;
  // Progress is stored at each multiple of this, which is itself one of 1,024; by default 4,096.
  // Make it a multiple of a flash page too, and erase each page when its first block comes.
  uint32_t checkpoint_bytes;
  // At least 16. By default, blocks are as large as the client's buffer allows.
  uint16_t max_block_size;
  // Forgets what has been fetched, as when the file has been erased or has failed a check.
  bool afresh;

  // To be read: the bytes that have been written, and the file's length, or zero while unknown.
  uint32_t offset;
  uint32_t size;

  struct {
    prisec_client* client;
    prisec_request request;
    prisec_option block;
    uint8_t block_value[4];
    uint8_t szx;
    uint8_t setbacks;
    uint8_t changes;
    prisec_download_entry entry;
  } state;  // private
} prisec_download;

// Reads the stored progress, and queues the request for the next block. Any result but PRISEC_OK
// queues nothing.
prisec_status prisec_download_start(prisec_client* client, prisec_download* download);

// Takes what prisec_poll gave, before the next poll. Any result but PRISEC_DOWNLOAD_NO_NEWS ends
// the download. A timeout, a 4.29 or a 5.xx ends it only as the eighth in a row.
prisec_download_result prisec_download_take(prisec_download* download, prisec_status status,
                                            const prisec_reply* reply);

// Ends it without a result. The next start resumes.
void prisec_download_stop(prisec_download* download);

#ifdef __cplusplus
}
#endif

#endif  // PRISEC_DOWNLOAD_H_
