-- One row per atomic call. Celery only delivers ids; this table is the work list.
CREATE TABLE jobs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    stage text NOT NULL,
    key text NOT NULL,
    conversation_id text REFERENCES conversations ON DELETE CASCADE,
    payload jsonb NOT NULL DEFAULT '{}',
    entity_id text,
    section_id text,
    -- Fan-in: a pending job is not sent while the group it waits for has an open job.
    group_key text,
    waits_for text,
    -- Copied from the conversation, so that one index gives the order of work.
    import_id bigint,
    spoken_at timestamptz,

    state text NOT NULL DEFAULT 'pending'
        CHECK (state IN ('pending', 'running', 'done', 'failed', 'cancelled')),
    -- The worker it was sent to, is running on, or was finished by.
    worker text,
    sent_at timestamptz,
    -- Drawn anew for each lease. Only its holder can finish the job.
    fence uuid,
    lease_until timestamptz,
    not_before timestamptz,
    attempts integer NOT NULL DEFAULT 0,
    -- How often a worker vanished while running it.
    losses integer NOT NULL DEFAULT 0,
    fresh boolean NOT NULL DEFAULT false,
    wanted_model text,
    error text,

    finished_at timestamptz,
    model text,
    calls integer NOT NULL DEFAULT 0,
    prompt_tokens integer NOT NULL DEFAULT 0,
    cached_tokens integer NOT NULL DEFAULT 0,
    output_tokens integer NOT NULL DEFAULT 0,
    seconds double precision NOT NULL DEFAULT 0,
    -- What its prompts held, so that forgetting can find it.
    message_ids text[] NOT NULL DEFAULT '{}',
    claim_ids text[] NOT NULL DEFAULT '{}',
    UNIQUE (stage, key)
) WITH (
    -- Dead rows at the head of the queue slow dispatch, however small a share of the table they are.
    autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000
);

-- Dispatch reads only partial indexes, which finished jobs never enter.
CREATE INDEX jobs_unsent ON jobs (import_id DESC, spoken_at, conversation_id, id)
    WHERE state = 'pending' AND worker IS NULL;
CREATE INDEX jobs_in_flight ON jobs (worker)
    WHERE state IN ('pending', 'running') AND worker IS NOT NULL;
CREATE INDEX jobs_open_groups ON jobs (group_key) WHERE state IN ('pending', 'running');
CREATE INDEX jobs_failed ON jobs (id) WHERE state = 'failed';
CREATE INDEX ON jobs (finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX ON jobs (conversation_id);

CREATE TABLE workers (
    name text PRIMARY KEY,
    host text NOT NULL,
    pid integer NOT NULL,
    model text NOT NULL,
    slots integer NOT NULL,
    -- The stages it takes. Empty means all.
    stages text[] NOT NULL,
    prompts_hash text NOT NULL,
    -- False while it rests on battery.
    accepting boolean NOT NULL DEFAULT true,
    joined_at timestamptz NOT NULL DEFAULT now(),
    alive_until timestamptz NOT NULL
);

-- One row: what the hub asks of every worker.
CREATE TABLE fleet (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    paused boolean NOT NULL DEFAULT false,
    prompts_hash text,
    lease_seconds double precision NOT NULL DEFAULT 30
);
INSERT INTO fleet DEFAULT VALUES;
