-- Set on a connected cluster that is attached to one in the account `account_id`: the provider's id for it.
ALTER TABLE clusters ADD COLUMN found TEXT;

CREATE UNIQUE INDEX one_entry_per_found_cluster ON clusters (account_id, found) WHERE found IS NOT NULL;

-- What the cloud last said that a cluster costs.
CREATE TABLE costs (
    cluster_id TEXT PRIMARY KEY REFERENCES clusters (id) ON DELETE CASCADE,
    -- Null where a price was missing.
    monthly TEXT,
    checked_at TEXT NOT NULL
) STRICT;
