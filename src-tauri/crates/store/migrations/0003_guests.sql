-- Scoped credentials that an account has issued to guest clusters which other tools made.
CREATE TABLE guests (
    id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    -- The installation that the account led to when the credential was issued.
    platform TEXT NOT NULL,
    request TEXT NOT NULL,
    -- The highest that a token may have been made for.
    serial INTEGER NOT NULL,
    state TEXT NOT NULL,
    granted TEXT,
    leftovers TEXT NOT NULL,
    -- The kubeconfig. Null before the first token, once revoking has begun, and after starting over.
    sealed BLOB
) STRICT;

CREATE UNIQUE INDEX one_credential_per_guest
    ON guests (account_id, json_extract(request, '$.namespace'), json_extract(request, '$.guest'));
