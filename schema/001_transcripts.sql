CREATE TABLE imports (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE conversations (
    id text PRIMARY KEY,
    import_id bigint NOT NULL REFERENCES imports,
    source text NOT NULL,
    title text NOT NULL,
    started_at timestamptz
);

CREATE TABLE messages (
    id text PRIMARY KEY,
    conversation_id text NOT NULL REFERENCES conversations ON DELETE CASCADE,
    position integer NOT NULL,
    role text NOT NULL CHECK (role IN ('user', 'assistant', 'other')),
    speaker text,
    text text NOT NULL,
    sent_at timestamptz,
    UNIQUE (conversation_id, position)
);
