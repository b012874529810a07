-- Sign-ins to the console, by the hashes of their secrets.
CREATE TABLE sessions (
  sha256 TEXT PRIMARY KEY,
  token TEXT NOT NULL REFERENCES tokens (name) ON DELETE CASCADE,
  started_at BIGINT NOT NULL,
  used_at BIGINT NOT NULL
);

-- A device's last request for a grant, and the environment of the listener that it last used.
ALTER TABLE activity ADD COLUMN offer TEXT;
ALTER TABLE activity ADD COLUMN offered_at BIGINT;
ALTER TABLE activity ADD COLUMN listener TEXT NOT NULL DEFAULT '';
