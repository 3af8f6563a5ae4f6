-- Columns named `sealed` hold vault ciphertext. Times are RFC 3339 text; structured values are JSON.

CREATE TABLE vault (
    singleton INTEGER PRIMARY KEY CHECK (singleton = 1),
    -- Where the key is: under a keychain entry's name, or wrapped by a passphrase.
    guard TEXT NOT NULL,
    -- A known text under the key, to tell the right key from another.
    sealed BLOB NOT NULL
) STRICT;

CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    provider TEXT NOT NULL,
    -- Empty once the vault has been started over.
    sealed BLOB NOT NULL,
    created_at TEXT NOT NULL
) STRICT;

CREATE TABLE clusters (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    alias TEXT,
    description TEXT,
    icon TEXT,
    labels TEXT NOT NULL,
    dashboard_url TEXT,
    endpoint TEXT,
    source TEXT,
    hub INTEGER NOT NULL,
    spec TEXT,
    account_id TEXT REFERENCES accounts (id),
    facts TEXT NOT NULL,
    -- A keyed hash, equal for clusters that share a credential.
    credential TEXT,
    -- Rises whenever open connections must be made anew.
    access_revision INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    forgotten_at TEXT
) STRICT;

CREATE UNIQUE INDEX clusters_by_name ON clusters (name) WHERE forgotten_at IS NULL;
CREATE UNIQUE INDEX one_hub ON clusters (hub) WHERE hub;
CREATE INDEX clusters_by_credential ON clusters (credential);

CREATE TABLE statuses (
    cluster_id TEXT PRIMARY KEY REFERENCES clusters (id) ON DELETE CASCADE,
    status TEXT NOT NULL
) STRICT;

CREATE TABLE secrets (
    cluster_id TEXT NOT NULL REFERENCES clusters (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    sealed BLOB NOT NULL,
    PRIMARY KEY (cluster_id, name)
) STRICT;

-- What a credential's last sign-in gave. It goes with the last cluster that uses the credential.
CREATE TABLE sign_ins (
    credential TEXT PRIMARY KEY,
    sealed BLOB NOT NULL,
    -- Until then it is kept even though no cluster has used the credential yet.
    kept_until TEXT
) STRICT;

CREATE TRIGGER sign_in_after_delete AFTER DELETE ON clusters BEGIN
    DELETE FROM sign_ins WHERE credential = old.credential
        AND NOT EXISTS (SELECT 1 FROM clusters WHERE credential = old.credential);
END;

CREATE TRIGGER sign_in_after_update AFTER UPDATE OF credential ON clusters BEGIN
    DELETE FROM sign_ins WHERE credential = old.credential
        AND NOT EXISTS (SELECT 1 FROM clusters WHERE credential = old.credential);
END;

-- No foreign key to clusters: the history of a destroyed cluster stays.
CREATE TABLE operations (
    id TEXT PRIMARY KEY,
    cluster_id TEXT NOT NULL,
    cluster_name TEXT NOT NULL,
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    spec TEXT NOT NULL,
    previous_spec TEXT,
    plan TEXT NOT NULL,
    state TEXT NOT NULL,
    error TEXT,
    leftovers TEXT NOT NULL,
    cancel_requested INTEGER NOT NULL DEFAULT 0,
    started_at TEXT NOT NULL,
    finished_at TEXT
) STRICT;

CREATE INDEX operations_by_cluster ON operations (cluster_id);

CREATE TABLE steps (
    operation_id TEXT NOT NULL REFERENCES operations (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    run TEXT NOT NULL,
    output TEXT,
    -- The question to which the user has agreed.
    agreed_to TEXT,
    PRIMARY KEY (operation_id, id)
) STRICT;

-- Counters that each process polls to notice the others' changes.
CREATE TABLE revisions (
    singleton INTEGER PRIMARY KEY CHECK (singleton = 1),
    registry INTEGER NOT NULL,
    operations INTEGER NOT NULL,
    vault INTEGER NOT NULL
) STRICT;

INSERT INTO revisions VALUES (1, 0, 0, 0);
