-- Apart from `clusters`, so that saving a record that was read earlier cannot put back an old mark.
CREATE TABLE marks (
    cluster_id TEXT PRIMARY KEY REFERENCES clusters (id) ON DELETE CASCADE,
    read_only INTEGER NOT NULL,
    production INTEGER NOT NULL
) STRICT;

-- Ordered by time before cluster, so that a round of samples writes a few pages and not one per cluster.
CREATE TABLE samples (
    -- The length in seconds of the stretches that this row's age is divided into. Each has one row at most.
    step INTEGER NOT NULL,
    -- Unix time.
    at INTEGER NOT NULL,
    cluster_id TEXT NOT NULL REFERENCES clusters (id) ON DELETE CASCADE,
    seconds INTEGER NOT NULL,
    -- 0 healthy, 1 stopped, 2 degraded, 3 needs sign-in, 4 unreachable.
    health INTEGER NOT NULL,
    cpu_capacity INTEGER,
    cpu_allocatable INTEGER,
    cpu_requested INTEGER,
    cpu_used INTEGER,
    memory_capacity INTEGER,
    memory_allocatable INTEGER,
    memory_requested INTEGER,
    memory_used INTEGER,
    pods_capacity INTEGER,
    pods_allocatable INTEGER,
    pods_requested INTEGER,
    pods_used INTEGER,
    PRIMARY KEY (step, at, cluster_id)
) STRICT, WITHOUT ROWID;
