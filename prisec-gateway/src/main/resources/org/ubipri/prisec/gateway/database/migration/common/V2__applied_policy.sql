-- At most one row: the policy that is in force in place of the settings file's.
CREATE TABLE policy (
  definition TEXT NOT NULL,
  applied_by TEXT NOT NULL,
  applied_at BIGINT NOT NULL
);

-- These belong to one machine, so they are in a file of its own.
ALTER TABLE state DROP COLUMN config_file;
ALTER TABLE state DROP COLUMN process_id;
ALTER TABLE state DROP COLUMN listeners;
