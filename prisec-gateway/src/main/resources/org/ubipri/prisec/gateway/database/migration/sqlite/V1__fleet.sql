-- Times are milliseconds since 1970.

CREATE TABLE state (
  -- Every write raises it first, which also takes the write lock.
  revision BIGINT NOT NULL,
  -- These name the high-water mark outside the database, and the last reservation that it covers.
  mark_id TEXT,
  mark_stamp TEXT,
  -- What the command line needs to know of the gateway that was started last.
  config_file TEXT,
  process_id BIGINT,
  listeners TEXT
);
INSERT INTO state (revision) VALUES (0);

-- The revision at which each thing that a gateway keeps in memory was last changed or removed.
CREATE TABLE changes (
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  revision BIGINT NOT NULL,
  PRIMARY KEY (kind, name)
);
CREATE INDEX changes_by_revision ON changes (revision);

CREATE TABLE devices (
  id TEXT PRIMARY KEY,
  owner TEXT,
  group_names TEXT NOT NULL,
  profile TEXT,
  ciphers TEXT NOT NULL,

  -- A null level is left to the rule engine.
  level TEXT,
  level_is_owners BOOLEAN NOT NULL,
  environment TEXT NOT NULL,
  expires_at BIGINT,
  pushed_level TEXT,
  pushed_environment TEXT,
  pushed_expires_at BIGINT,
  learnt_level TEXT,
  learnt_environment TEXT,
  learnt_trusted BOOLEAN NOT NULL,

  cipher TEXT NOT NULL,
  sender_id TEXT NOT NULL UNIQUE,
  sealed_secret TEXT NOT NULL,
  secret_state TEXT NOT NULL,
  secret_since BIGINT NOT NULL,
  next_sequence_number BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX devices_by_owner ON devices (owner);

CREATE TABLE roles (
  owner TEXT NOT NULL,
  environment TEXT NOT NULL,
  profile TEXT NOT NULL,
  frequency TEXT NOT NULL,
  PRIMARY KEY (owner, environment)
);

CREATE TABLE inbox (
  device TEXT PRIMARY KEY REFERENCES devices (id) ON DELETE CASCADE,
  content_format INTEGER NOT NULL,
  content BLOB NOT NULL
);

CREATE TABLE activity (
  device TEXT PRIMARY KEY REFERENCES devices (id) ON DELETE CASCADE,
  seen_at BIGINT,
  address TEXT,
  cipher TEXT,
  problem_at BIGINT,
  problem TEXT,
  problem_detail TEXT,
  rotation_due_at BIGINT
);

CREATE TABLE tokens (
  name TEXT PRIMARY KEY,
  sha256 TEXT NOT NULL UNIQUE,
  role TEXT NOT NULL,
  created_at BIGINT NOT NULL
);

CREATE TABLE audit (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  happened_at BIGINT NOT NULL,
  kind TEXT NOT NULL,
  actor TEXT NOT NULL,
  device TEXT,
  detail TEXT NOT NULL
);
CREATE INDEX audit_by_device ON audit (device, id);
CREATE INDEX audit_by_time ON audit (happened_at);
