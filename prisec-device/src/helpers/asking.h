// What the helpers share in asking the gateway: numbers in options, blocks, and trying again.
#ifndef PRISEC_HELPERS_ASKING_H_
#define PRISEC_HELPERS_ASKING_H_

#include "../prisec.h"

enum { PRISEC_OPTION_ETAG = 4, PRISEC_OPTION_BLOCK2 = 23, PRISEC_OPTION_SIZE2 = 28 };

// A Block2 value is the block's number, this flag, and SZX for a size of 16 << SZX (RFC 7959).
enum { PRISEC_BLOCK_NUMBER_SHIFT = 4, PRISEC_BLOCK_MORE = 8, PRISEC_BLOCK_SZX = 7 };
enum { PRISEC_SMALLEST_BLOCK = 16, PRISEC_LARGEST_BLOCK = 1024 };

// The SZX of the largest block that fits the client's buffer and is at most `limit` bytes.
uint8_t prisec_block_szx(const prisec_client* client, uint16_t limit);

// A number of over four bytes reads as UINT32_MAX.
uint32_t prisec_reply_number(const prisec_reply* reply, uint16_t option, uint32_t if_absent);

// Whether the same request may well succeed later.
bool prisec_is_setback(prisec_status status, const prisec_reply* reply);

// Holds back a request that has just been queued, without holding up any other. It waits for the
// reply's Max-Age, and for at least a time that doubles with `setbacks`, from 1 to 64 seconds.
void prisec_hold_back(prisec_client* client, prisec_request* request, const prisec_reply* reply,
                      uint8_t setbacks);

#endif  // PRISEC_HELPERS_ASKING_H_
