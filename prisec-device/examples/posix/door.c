// Obeys the gateway's commands "lock" and "unlock", each at most once, until it is stopped.
#include <prisec_commands.h>
#include <stdio.h>
#include <string.h>

#include "device.h"
#include "file_storage.h"

static bool says(const prisec_reply* command, const char* word) {
  return command->payload_length == strlen(word) &&
         memcmp(command->payload, word, command->payload_length) == 0;
}

// Returns the door's new state, or NULL.
static const char* obey(const prisec_reply* command) {
  if (!says(command, "lock") && !says(command, "unlock")) {
    return NULL;
  }
  const char* state = says(command, "lock") ? "locked" : "unlocked";
  printf("The door is %s.\n", state);
  fflush(stdout);
  return state;
}

int main(int argc, char** argv) {
  if (argc != 5) {
    fprintf(stderr, "Usage: %s STORAGE HOST PORT COMMANDS_FILE\n", argv[0]);
    return 2;
  }
  posix_device device;
  prisec_commands commands = {.storage_size = 256};
  int file = -1;
  if (!device_open(&device, argv[1], argv[2], argv[3]) ||
      !file_storage_open(&commands.storage, &file, argv[4], true) ||
      !device_check(prisec_commands_start(&device.client, &commands))) {
    return 1;
  }
  for (;;) {
    prisec_reply reply;
    const prisec_status status = device_poll(&device, &reply);
    if (prisec_commands_take(&commands, status, &reply)) {
      const char* state = obey(&reply);
      const char* result = state != NULL ? state : "unknown command";
      device_check(prisec_commands_finish(&commands, state != NULL, result, strlen(result)));
    } else if (reply.request != NULL) {
      device_check(status);
    }
  }
}
