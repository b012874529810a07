-- What lies under the operator's block: a level or 'rules', and whether the owner's block too.
ALTER TABLE devices ADD COLUMN covered_level TEXT;
ALTER TABLE devices ADD COLUMN covers_owners_block BOOLEAN NOT NULL DEFAULT FALSE;

-- Why UbiPri's last word on a device has no level.
ALTER TABLE devices ADD COLUMN pushed_doubt TEXT;
ALTER TABLE devices ADD COLUMN learnt_doubt TEXT;

-- The place's expiry, until a gateway has seen it pass. From then on no clock brings the place back.
ALTER TABLE devices ADD COLUMN expiry_due BIGINT;
UPDATE devices
SET expiry_due = CASE WHEN pushed_environment IS NULL THEN expires_at ELSE pushed_expires_at END
WHERE expires_at IS NOT NULL OR pushed_expires_at IS NOT NULL;
CREATE INDEX devices_by_expiry ON devices (expiry_due) WHERE expiry_due IS NOT NULL;

-- The UbiPri tokens that replicas share, sealed. A sole gateway keeps its own in memory.
CREATE TABLE ubipri_tokens (
  account TEXT PRIMARY KEY,
  sealed TEXT NOT NULL,
  -- When a replica began to get the next one, or 0.
  claimed_at BIGINT NOT NULL
);

-- An owner's devices are changed a page at a time, in order of their ids.
DROP INDEX devices_by_owner;
CREATE INDEX devices_by_owner ON devices (owner, id);
