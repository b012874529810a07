// A write never goes to the newest slot, and goes to a damaged one first. So power losses, however
// many, leave at most one slot damaged and the last finished write whole.
#include "journal.h"

#include <string.h>

#include "../client/record.h"
#include "../crypto/bytes.h"

enum { SERIAL_SIZE = 4, MAX_SLOT_SIZE = PRISEC_JOURNAL_OVERHEAD + PRISEC_JOURNAL_MAX_ENTRY };

typedef struct {
  uint32_t newest;  // serial numbers start at 1
  uint8_t spare;    // a damaged slot, or else a blank one, or else the oldest
  uint8_t damaged;
  uint8_t entry[PRISEC_JOURNAL_MAX_ENTRY];
} survey;

static size_t slot_size(const prisec_journal* journal) {
  return (size_t)journal->entry_size + PRISEC_JOURNAL_OVERHEAD;
}

static uint32_t checksum(const prisec_journal* journal, const uint8_t* slot) {
  return prisec_crc32(journal->subject, slot, (size_t)SERIAL_SIZE + journal->entry_size);
}

static bool is_blank(const uint8_t* slot, size_t size) {
  return (slot[0] == 0 || slot[0] == UINT8_MAX) && memcmp(slot, slot + 1, size - 1) == 0;
}

static bool scan(const prisec_journal* journal, survey* found) {
  const prisec_storage* storage = journal->storage;
  const size_t size = slot_size(journal);
  uint32_t oldest = UINT32_MAX;
  memset(found, 0, sizeof *found);
  for (uint8_t index = 0; index < journal->slots; index++) {
    uint8_t slot[MAX_SLOT_SIZE];
    if (!storage->read(storage->user, index * size, slot, size)) {
      return false;
    }
    const bool blank = is_blank(slot, size);
    if (!blank && load_be32(slot + SERIAL_SIZE + journal->entry_size) != checksum(journal, slot)) {
      found->damaged++;
      found->spare = index;
      continue;
    }
    const uint32_t serial = blank ? 0 : load_be32(slot);
    if (serial > found->newest) {
      found->newest = serial;
      memcpy(found->entry, slot + SERIAL_SIZE, journal->entry_size);
    }
    if (serial < oldest && found->damaged == 0) {
      oldest = serial;
      found->spare = index;
    }
  }
  return true;
}

prisec_status prisec_journal_read(const prisec_journal* journal, void* entry) {
  survey found;
  if (!scan(journal, &found)) {
    return PRISEC_STORAGE_FAILED;
  }
  memcpy(entry, found.entry, journal->entry_size);
  return found.damaged > 1 ? PRISEC_STORAGE_CORRUPT : PRISEC_OK;
}

prisec_status prisec_journal_write(const prisec_journal* journal, const void* entry,
                                   uint8_t copies) {
  const prisec_storage* storage = journal->storage;
  const size_t size = slot_size(journal);
  survey found;
  bool durable = scan(journal, &found);
  for (; durable && copies > 0; copies--) {
    const uint32_t serial = found.newest + 1;
    uint8_t slot[MAX_SLOT_SIZE];
    store_be32(slot, serial);
    memcpy(slot + SERIAL_SIZE, entry, journal->entry_size);
    store_be32(slot + SERIAL_SIZE + journal->entry_size, checksum(journal, slot));
    // A worn cell takes a write without complaint, so the slot is read back.
    durable = storage->write(storage->user, found.spare * size, slot, size) &&
              scan(journal, &found) && found.newest == serial;
  }
  return durable ? PRISEC_OK : PRISEC_STORAGE_FAILED;
}
