CREATE TABLE imports (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE conversations (
    id text PRIMARY KEY,
    import_id bigint NOT NULL REFERENCES imports,
    source text NOT NULL,
    title text NOT NULL,
    started_at timestamptz,
    -- A hash of the messages as last imported, which spares an unchanged one the comparison.
    digest text,
    -- Messages before this position have been queued for reading.
    queued_end integer NOT NULL DEFAULT 0,
    -- The origins of a fork's opening messages, which are stored with another conversation.
    inherited text[] NOT NULL DEFAULT '{}'
);

CREATE TABLE messages (
    id text PRIMARY KEY,
    conversation_id text NOT NULL REFERENCES conversations ON DELETE CASCADE,
    position integer NOT NULL,
    role text NOT NULL CHECK (role IN ('user', 'assistant', 'other')),
    speaker text,
    text text NOT NULL,
    sent_at timestamptz,
    -- A fingerprint that the message shares with its copies in forks.
    origin text,
    UNIQUE (conversation_id, position)
);
CREATE INDEX ON messages (origin);

-- Files in watched folders as they were when last imported, so a restart doesn't read them again.
CREATE TABLE watched_files (
    path_hash text PRIMARY KEY,
    signature text NOT NULL
);
