CREATE TABLE commands (
  id BIGINT PRIMARY KEY,
  device TEXT NOT NULL REFERENCES devices (id) ON DELETE CASCADE,
  -- The sender's own name for it, and where the sender wants its result.
  sender_key TEXT,
  reply_to TEXT,
  -- Null for one that the device fetches.
  method TEXT,
  content_format INTEGER NOT NULL,
  -- The path and the payload.
  content BLOB NOT NULL,
  sealed_under TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,

  state TEXT NOT NULL,
  delivered_at BIGINT,
  -- Null while it is open.
  ended_at BIGINT,
  reason TEXT,
  result_code TEXT,
  result_format INTEGER,
  result BLOB,
  result_sealed_under TEXT,
  -- From when its end may be published. Null while it is open, and once that is done.
  publish_at BIGINT
);
CREATE INDEX commands_by_device ON commands (device, id);
CREATE UNIQUE INDEX commands_by_key ON commands (device, sender_key) WHERE sender_key IS NOT NULL;
CREATE INDEX open_commands ON commands (device, id) WHERE ended_at IS NULL;
CREATE INDEX commands_by_expiry ON commands (expires_at) WHERE ended_at IS NULL;
CREATE INDEX commands_under_way ON commands (delivered_at) WHERE ended_at IS NULL AND method IS NOT NULL;
CREATE INDEX commands_by_end ON commands (ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX unpublished_commands ON commands (id) WHERE publish_at IS NOT NULL;

-- It outlasts the rows, so that no id is given twice.
ALTER TABLE state ADD COLUMN last_command BIGINT NOT NULL DEFAULT 0;
