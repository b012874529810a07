// A small entry that outlasts a power loss at any byte, in a ring of slots that spreads the wear.
#ifndef PRISEC_HELPERS_JOURNAL_H_
#define PRISEC_HELPERS_JOURNAL_H_

#include "../prisec.h"

// A slot is a serial number, the entry and a checksum.
enum { PRISEC_JOURNAL_OVERHEAD = 8, PRISEC_JOURNAL_MAX_ENTRY = 18 };

typedef struct {
  const prisec_storage* storage;
  uint32_t subject;  // starts each checksum, so that another subject's slots count as damaged
  uint8_t slots;     // two or more
  uint8_t entry_size;
} prisec_journal;

// Gives the newest entry, or zeros if there is none. With two damaged slots the newest may be gone,
// and the result is PRISEC_STORAGE_CORRUPT.
prisec_status prisec_journal_read(const prisec_journal* journal, void* entry);

// An entry that must never give way to its predecessor needs two copies, since a slot may decay.
prisec_status prisec_journal_write(const prisec_journal* journal, const void* entry,
                                   uint8_t copies);

#endif  // PRISEC_HELPERS_JOURNAL_H_
