-- The fewest key bits that are accepted from the device, or null if its floor holds.
ALTER TABLE devices ADD COLUMN accept_key_bits INTEGER;

-- Null if the device is challenged. Otherwise its requests up to this sequence number are refused.
ALTER TABLE devices ADD COLUMN unchallenged_above BIGINT;

CREATE INDEX devices_with_waivers ON devices (accept_key_bits, unchallenged_above)
WHERE accept_key_bits IS NOT NULL OR unchallenged_above IS NOT NULL;

-- The highest sequence number that has verified under the base context, and that secret's secret_since.
ALTER TABLE activity ADD COLUMN highest_number BIGINT;
ALTER TABLE activity ADD COLUMN highest_under BIGINT;

-- When the device was last asked for an Echo because its replay window was not known.
ALTER TABLE activity ADD COLUMN challenged_at BIGINT;
