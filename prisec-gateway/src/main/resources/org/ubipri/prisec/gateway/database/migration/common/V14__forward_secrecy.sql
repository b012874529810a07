-- The device's last request with forward secrecy, and its last without.
ALTER TABLE activity ADD COLUMN forward_secret_at BIGINT;
ALTER TABLE activity ADD COLUMN not_forward_secret_at BIGINT;
