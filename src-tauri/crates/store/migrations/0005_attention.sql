-- The concerns that have been seen, so that a restart keeps their age and repeats no notification.
CREATE TABLE concerns (
    key TEXT PRIMARY KEY,
    since TEXT NOT NULL,
    -- When it was first missed. The row stays for a while after that, in case it comes back.
    gone_at TEXT,
    notified INTEGER NOT NULL
) STRICT;

CREATE TABLE mutes (
    mute TEXT PRIMARY KEY,
    -- Set on the mute of a cluster, which goes with it.
    cluster_id TEXT REFERENCES clusters (id) ON DELETE CASCADE
) STRICT;
