// The stored entry never claims more than has been written, and names a new version before its
// first byte is written. So whenever power fails, all that lies below its offset is of its version.
#include <string.h>

#include "../client/queue.h"
#include "../client/record.h"
#include "../crypto/bytes.h"
#include "../prisec_download.h"
#include "../wire/cursor.h"
#include "asking.h"
#include "journal.h"

enum { SLOTS = 2, DEFAULT_CHECKPOINT_BYTES = 4096, MAX_SETBACKS = 7, MAX_CHANGES = 3 };

// A Block2 value has three bytes.
#define MAX_BLOCK_VALUE UINT32_C(0xffffff)

typedef char
    entry_fills_the_storage[SLOTS * (sizeof(prisec_download_entry) + PRISEC_JOURNAL_OVERHEAD) ==
                                    PRISEC_DOWNLOAD_STORAGE_SIZE
                                ? 1
                                : -1];

// An ETag says nothing about the file at another path.
static prisec_journal journal_of(const prisec_download* download) {
  const prisec_journal journal = {&download->progress,
                                  prisec_crc32(0, download->path, strlen(download->path)), SLOTS,
                                  sizeof(prisec_download_entry)};
  return journal;
}

static bool store(prisec_download* download) {
  const prisec_journal journal = journal_of(download);
  store_be32(download->state.entry.offset, download->offset);
  return prisec_journal_write(&journal, &download->state.entry, SLOTS) == PRISEC_OK;
}

static uint32_t next_block(const prisec_download* download) {
  return download->offset >> download->state.szx | download->state.szx;
}

static prisec_status ask(prisec_download* download) {
  const uint32_t value = next_block(download);
  const uint8_t length = prisec_number_length(value);
  store_be32(download->state.block_value, value);
  download->state.block.number = PRISEC_OPTION_BLOCK2;
  download->state.block.value = download->state.block_value + sizeof value - length;
  download->state.block.length = length;
  prisec_request* request = &download->state.request;
  request->method = PRISEC_GET;
  request->path = download->path;
  request->options = &download->state.block;
  request->option_count = 1;
  return prisec_send(download->state.client, request);
}

static prisec_download_result go_on(prisec_download* download) {
  if (next_block(download) > MAX_BLOCK_VALUE) {
    return PRISEC_DOWNLOAD_TOO_LARGE;
  }
  return ask(download) == PRISEC_OK ? PRISEC_DOWNLOAD_NO_NEWS : PRISEC_DOWNLOAD_FAILED;
}

static bool is_complete(const prisec_download* download) {
  return download->path != NULL && download->write != NULL && download->progress.read != NULL &&
         download->progress.write != NULL && download->max_size > 0 &&
         download->checkpoint_bytes % PRISEC_LARGEST_BLOCK == 0 &&
         (download->max_block_size == 0 || download->max_block_size >= PRISEC_SMALLEST_BLOCK);
}

prisec_status prisec_download_start(prisec_client* client, prisec_download* download) {
  if (client->config == NULL) {
    return PRISEC_NOT_INITIALIZED;
  }
  if (*prisec_queue_link(client, &download->state.request) != NULL) {
    return PRISEC_ALREADY_QUEUED;
  }
  if (!is_complete(download)) {
    return PRISEC_INVALID_ARGUMENT;
  }
  memset(&download->state, 0, sizeof download->state);
  download->state.client = client;
  download->state.szx = prisec_block_szx(
      client, download->max_block_size == 0 ? PRISEC_LARGEST_BLOCK : download->max_block_size);
  download->offset = 0;
  prisec_download_entry* entry = &download->state.entry;
  const prisec_journal journal = journal_of(download);
  // If both slots are damaged, the entry is zeros, and the download starts over.
  if (download->afresh ? !store(download)
                       : prisec_journal_read(&journal, entry) == PRISEC_STORAGE_FAILED) {
    return PRISEC_STORAGE_FAILED;
  }
  // Of a complete file, the first block shows whether it is still the same.
  download->offset = entry->complete ? 0 : load_be32(entry->offset);
  download->size = load_be32(entry->size);
  return ask(download);
}

static prisec_download_result start_over(prisec_download* download) {
  download->offset = 0;
  return ++download->state.changes > MAX_CHANGES ? PRISEC_DOWNLOAD_UNSTABLE : go_on(download);
}

// Fills in the fields of a blank entry that tell one version from another.
static void identify(prisec_download_entry* version, const prisec_reply* reply) {
  prisec_option etag;
  memset(version, 0, sizeof *version);
  if (prisec_reply_option(reply, PRISEC_OPTION_ETAG, &etag) &&
      etag.length <= sizeof version->etag) {
    version->etag_length = (uint8_t)etag.length;
    memcpy(version->etag, etag.value, etag.length);
  }
  store_be32(version->size, prisec_reply_number(reply, PRISEC_OPTION_SIZE2, 0));
}

// A server may answer with a smaller block than was asked for. Without Block2, the payload is the
// whole file.
static bool is_next(const prisec_download* download, const prisec_reply* reply, uint32_t block) {
  const uint8_t szx = block & PRISEC_BLOCK_SZX;
  const size_t full = (size_t)PRISEC_SMALLEST_BLOCK << szx;
  return block <= MAX_BLOCK_VALUE && szx <= download->state.szx &&
         (block >> PRISEC_BLOCK_NUMBER_SHIFT) * full == download->offset &&
         ((block & PRISEC_BLOCK_MORE) != 0
              ? reply->payload_length == full
              : reply->payload_length <= full || download->offset == 0);
}

static prisec_download_result append(prisec_download* download, const prisec_reply* reply,
                                     bool more) {
  const uint32_t end = download->offset + (uint32_t)reply->payload_length;
  if (download->size != 0 && (more ? end >= download->size : end != download->size)) {
    return PRISEC_DOWNLOAD_BAD_BLOCK;
  }
  if (end > download->max_size) {
    return PRISEC_DOWNLOAD_TOO_LARGE;
  }
  if ((download->offset == 0 && !store(download)) ||
      !download->write(download->user, download->offset, reply->payload, reply->payload_length)) {
    return PRISEC_DOWNLOAD_NOT_STORED;
  }
  download->offset = end;
  download->state.entry.complete = !more;
  const uint32_t interval =
      download->checkpoint_bytes == 0 ? DEFAULT_CHECKPOINT_BYTES : download->checkpoint_bytes;
  if ((!more || end % interval == 0) && !store(download)) {
    return PRISEC_DOWNLOAD_NOT_STORED;
  }
  if (more) {
    return go_on(download);
  }
  download->size = end;
  return PRISEC_DOWNLOAD_COMPLETE;
}

static prisec_download_result take_block(prisec_download* download, const prisec_reply* reply) {
  prisec_download_entry* entry = &download->state.entry;
  prisec_download_entry version;
  identify(&version, reply);
  const bool same = version.etag_length > 0 &&
                    memcmp(&version, entry, offsetof(prisec_download_entry, offset)) == 0;
  if (!same && download->offset > 0) {
    return start_over(download);
  }
  if (same && entry->complete) {
    download->offset = download->size = load_be32(entry->offset);
    return PRISEC_DOWNLOAD_UNCHANGED;
  }
  const uint32_t block = prisec_reply_number(reply, PRISEC_OPTION_BLOCK2, 0);
  const bool more = (block & PRISEC_BLOCK_MORE) != 0;
  if (!is_next(download, reply, block) || (more && version.etag_length == 0)) {
    return PRISEC_DOWNLOAD_BAD_BLOCK;
  }
  *entry = version;
  download->size = load_be32(version.size);
  download->state.szx = block & PRISEC_BLOCK_SZX;
  return download->size > download->max_size ? PRISEC_DOWNLOAD_TOO_LARGE
                                             : append(download, reply, more);
}

prisec_download_result prisec_download_take(prisec_download* download, prisec_status status,
                                            const prisec_reply* reply) {
  if (reply->request != &download->state.request) {
    return PRISEC_DOWNLOAD_NO_NEWS;
  }
  if (prisec_is_setback(status, reply) && download->state.setbacks < MAX_SETBACKS) {
    const prisec_download_result result = go_on(download);
    prisec_hold_back(download->state.client, reply->request, reply, download->state.setbacks++);
    return result;
  }
  download->state.setbacks = 0;
  if (status == PRISEC_OK && reply->code == PRISEC_CODE(2, 5)) {
    return take_block(download, reply);
  }
  // The gateway's answer to a block past the end: the file has shrunk.
  const bool past_the_end =
      status == PRISEC_OK && reply->code == PRISEC_CODE(4, 2) && download->offset > 0;
  return past_the_end ? start_over(download) : PRISEC_DOWNLOAD_FAILED;
}

void prisec_download_stop(prisec_download* download) {
  if (download->state.client != NULL) {
    prisec_cancel(download->state.client, &download->state.request);
  }
}
