// Takes the gateway's commands in order, and lets the device act on each at most once.
//
// Fill in a prisec_commands, start it, and pass it each result of prisec_poll. When that returns
// true, act and then call prisec_commands_finish. The rules at the top of prisec.h hold here too.
#ifndef PRISEC_COMMANDS_H_
#define PRISEC_COMMANDS_H_

#include "prisec.h"

#ifdef __cplusplus
extern "C" {
#endif

// The least `storage_size`: two slots of 17 bytes.
#define PRISEC_COMMANDS_MIN_STORAGE_SIZE 34

// As stored. It is private.
typedef struct {
  uint8_t id[8];
  uint8_t stage;
} prisec_commands_entry;

// The first two fields are required. All must stay as they are while it runs.
typedef struct prisec_commands {
  // Where the latest command's id is kept: not the client's record. At first it must be erased, to
  // all 0xff or all zero. Each command writes four slots, so the more there are, the less each
  // wears. Later firmware must keep the place and must not shrink it.
  prisec_storage storage;
  size_t storage_size;

  // The Content-Format of results. Zero is text/plain; PRISEC_NO_FORMAT sends none.
  uint16_t result_format;
  // As in prisec_request: how soon the device notices that the gateway has crashed.
  uint16_t refresh_seconds;

  struct {
    prisec_client* client;
    prisec_request watch;
    prisec_request report;
    prisec_option block;
    uint8_t szx;
    uint8_t activity;
    uint8_t setbacks;
    bool asking;  // since `asked_at`
    bool missed;  // a command came while another was in hand
    bool none_open;
    uint32_t asked_at;
    uint8_t id[8];  // of the command in hand
    prisec_commands_entry entry;
    char path[34];
    uint8_t note[28];
  } state;  // private
} prisec_commands;

// Observes /commands, after it has reported a command that a reset has left unreported. Any result
// but PRISEC_OK queues nothing. After PRISEC_STORAGE_CORRUPT, cancel the device's open commands at
// the gateway, and then erase the storage.
prisec_status prisec_commands_start(prisec_client* client, prisec_commands* commands);

// Takes what prisec_poll gave, before the next poll. True means that the reply is a new command,
// whose id is now stored: act on its payload. No other comes until prisec_commands_finish, and the
// client may be polled meanwhile.
bool prisec_commands_take(prisec_commands* commands, prisec_status status,
                          const prisec_reply* reply);

// Ends the command, and reports it until the gateway has heard. The result must not lie in the
// client's buffer, and must stay as it is until the next command; a length of zero sends none.
//
// The report goes out even if the storage fails, and without a result that cannot be sent. Without
// a command to end, this returns PRISEC_INVALID_ARGUMENT.
prisec_status prisec_commands_finish(prisec_commands* commands, bool succeeded, const void* result,
                                     size_t length);

// Whether all is reported and the gateway's latest word is that no command is open. A device that
// powers down between tasks waits for this.
bool prisec_commands_are_done(const prisec_commands* commands);

// Ends the observation and any report. To the next start, this is the same as a reset.
void prisec_commands_stop(prisec_commands* commands);

#ifdef __cplusplus
}
#endif

#endif  // PRISEC_COMMANDS_H_
