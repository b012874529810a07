// The test vectors of docs/protocol.md, read from the page itself.
#ifndef PAGE_H_
#define PAGE_H_

#include "check.h"

// The value in the row of this name: as it is written, and as the bytes that it stands for.
bytes page_text(const char* name);
bytes page(const char* name);

#endif  // PAGE_H_
