-- For reading only. `uv run python docs/describe_schema.py` writes it from the migrations.

CREATE TABLE adapter_scores (
    checksum text NOT NULL,
    prompt text NOT NULL,
    metric text NOT NULL,
    questions integer NOT NULL,
    base double precision NOT NULL,
    adapted double precision NOT NULL,
    PRIMARY KEY (checksum, prompt),
    FOREIGN KEY (checksum) REFERENCES adapters(checksum) ON DELETE CASCADE
);

CREATE TABLE adapter_uses (
    model text NOT NULL,
    prompt text NOT NULL,
    checksum text NOT NULL,
    PRIMARY KEY (model, prompt),
    FOREIGN KEY (checksum) REFERENCES adapters(checksum) ON DELETE CASCADE
);

CREATE TABLE adapters (
    checksum text NOT NULL,
    name text NOT NULL,
    base_model text NOT NULL,
    prompts jsonb NOT NULL,
    config bytea NOT NULL,
    weights bytea NOT NULL,
    added_at timestamp with time zone NOT NULL DEFAULT now(),
    base_weights text,
    UNIQUE (name),
    PRIMARY KEY (checksum)
);

CREATE TABLE amendments (
    conversation_id text NOT NULL,
    messages text[] NOT NULL,
    is_forgotten boolean NOT NULL,
    is_rewritten boolean NOT NULL,
    PRIMARY KEY (conversation_id)
);

CREATE TABLE answers (
    key text NOT NULL,
    model text NOT NULL,
    adapter text NOT NULL DEFAULT ''::text,
    prompt text NOT NULL,
    conversation_id text,
    question text NOT NULL,
    answer jsonb NOT NULL,
    fields jsonb,
    stage text,
    job_key text,
    from_teacher boolean NOT NULL DEFAULT false,
    PRIMARY KEY (key),
    FOREIGN KEY (conversation_id) REFERENCES conversations(id) ON DELETE CASCADE
);
CREATE INDEX answers_conversation_id_idx ON answers USING btree (conversation_id);

CREATE TABLE boundaries (
    conversation_id text NOT NULL,
    position integer NOT NULL,
    label text,
    PRIMARY KEY (conversation_id, "position"),
    FOREIGN KEY (conversation_id) REFERENCES conversations(id) ON DELETE CASCADE
);

CREATE TABLE chunk_entities (
    id text NOT NULL,
    chunk_id text NOT NULL,
    message_id text NOT NULL,
    statement_id text,
    start integer NOT NULL DEFAULT 0,
    surface text NOT NULL,
    broad boolean NOT NULL DEFAULT false,
    entity_id text,
    home boolean NOT NULL DEFAULT false,
    is_routed boolean NOT NULL DEFAULT false,
    is_inherited boolean NOT NULL DEFAULT false,
    type text,
    PRIMARY KEY (id),
    FOREIGN KEY (chunk_id) REFERENCES chunks(id) ON DELETE CASCADE,
    FOREIGN KEY (entity_id) REFERENCES entities(id) ON DELETE CASCADE,
    FOREIGN KEY (message_id) REFERENCES messages(id) ON DELETE CASCADE
);
CREATE INDEX chunk_entities_chunk_id_idx ON chunk_entities USING btree (chunk_id);
CREATE INDEX chunk_entities_entity_id_idx ON chunk_entities USING btree (entity_id);
CREATE INDEX chunk_entities_message_id_idx ON chunk_entities USING btree (message_id);
CREATE INDEX chunk_entities_statement_id_idx ON chunk_entities USING btree (statement_id);

CREATE TABLE chunks (
    id text NOT NULL,
    conversation_id text NOT NULL,
    first_position integer NOT NULL,
    end_position integer NOT NULL,
    label text,
    ignored boolean NOT NULL DEFAULT false,
    PRIMARY KEY (id),
    FOREIGN KEY (conversation_id) REFERENCES conversations(id) ON DELETE CASCADE
);
CREATE INDEX chunks_conversation_id_idx ON chunks USING btree (conversation_id);

CREATE TABLE claims (
    id text NOT NULL,
    entity_id text,
    conversation_id text NOT NULL,
    statement_id text NOT NULL,
    chunk_id text,
    body jsonb NOT NULL,
    state text NOT NULL DEFAULT 'filed'::text,
    serial bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    ended_at timestamp with time zone,
    UNIQUE (serial),
    PRIMARY KEY (id),
    FOREIGN KEY (chunk_id) REFERENCES chunks(id) ON DELETE CASCADE,
    FOREIGN KEY (conversation_id) REFERENCES conversations(id) ON DELETE CASCADE,
    FOREIGN KEY (entity_id) REFERENCES entities(id) ON DELETE CASCADE,
    CHECK (state = ANY (ARRAY['held'::text, 'filed'::text, 'routed'::text, 'placed'::text]))
);
CREATE INDEX claims_chunk_id_idx ON claims USING btree (chunk_id);
CREATE INDEX claims_conversation_id_idx ON claims USING btree (conversation_id);
CREATE INDEX claims_entity_id_serial_idx ON claims USING btree (entity_id, serial);
CREATE INDEX claims_statement_id_idx ON claims USING btree (statement_id);

CREATE TABLE conversations (
    id text NOT NULL,
    import_id bigint NOT NULL,
    source text NOT NULL,
    title text NOT NULL,
    started_at timestamp with time zone,
    digest text,
    queued_end integer NOT NULL DEFAULT 0,
    inherited text[] NOT NULL DEFAULT '{}'::text[],
    project text,
    utc_offset integer NOT NULL DEFAULT 0,
    updated_at timestamp with time zone,
    withdrawn text[] NOT NULL DEFAULT '{}'::text[],
    turn text,
    PRIMARY KEY (id),
    FOREIGN KEY (import_id) REFERENCES imports(id)
);
CREATE INDEX conversations_import_id_turn_idx ON conversations USING btree (import_id, turn);

CREATE TABLE disowned (
    conversation_id text NOT NULL,
    reason text NOT NULL,
    PRIMARY KEY (conversation_id)
);

CREATE TABLE edits (
    seq bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    id text NOT NULL,
    entity_id text NOT NULL,
    conversation_id text,
    job_id bigint,
    body jsonb NOT NULL,
    state text NOT NULL DEFAULT 'pending'::text,
    reason text,
    created_article boolean NOT NULL DEFAULT false,
    landed_at timestamp with time zone,
    UNIQUE (id),
    PRIMARY KEY (seq),
    FOREIGN KEY (conversation_id) REFERENCES conversations(id) ON DELETE CASCADE,
    FOREIGN KEY (entity_id) REFERENCES entities(id) ON DELETE CASCADE,
    CHECK (state = ANY (ARRAY['proposed'::text, 'pending'::text, 'landed'::text, 'refused'::text]))
);
CREATE INDEX edits_conversation_id_idx ON edits USING btree (conversation_id);
CREATE INDEX edits_entity_id_idx ON edits USING btree (entity_id);
CREATE INDEX edits_seq_idx ON edits USING btree (seq) WHERE state = 'pending'::text;
CREATE INDEX edits_seq_idx1 ON edits USING btree (seq) WHERE state = 'refused'::text;
CREATE INDEX edits_seq_idx2 ON edits USING btree (seq) WHERE state = 'proposed'::text;

CREATE TABLE entities (
    id text NOT NULL,
    name text NOT NULL,
    stem text,
    type text,
    kind text,
    headings text[] NOT NULL DEFAULT '{}'::text[],
    guess text,
    PRIMARY KEY (id)
);
CREATE INDEX entities_lower_idx ON entities USING btree (lower(type)) WHERE lower(type) = ANY (ARRAY['about me'::text, 'project'::text]);

CREATE TABLE entity_names (
    key text NOT NULL,
    entity_id text NOT NULL,
    name text NOT NULL,
    serial bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    UNIQUE (serial),
    PRIMARY KEY (key),
    FOREIGN KEY (entity_id) REFERENCES entities(id) ON DELETE CASCADE
);
CREATE INDEX entity_names_entity_id_idx ON entity_names USING btree (entity_id);
CREATE INDEX entity_names_key_idx ON entity_names USING spgist (key);

CREATE TABLE exchanges (
    message_id text NOT NULL,
    chunk_id text NOT NULL,
    follows text,
    turn text NOT NULL,
    ending text NOT NULL,
    heading text,
    is_passing boolean NOT NULL DEFAULT false,
    PRIMARY KEY (message_id),
    FOREIGN KEY (chunk_id) REFERENCES chunks(id) ON DELETE CASCADE,
    FOREIGN KEY (message_id) REFERENCES messages(id) ON DELETE CASCADE
);
CREATE INDEX exchanges_chunk_id_idx ON exchanges USING btree (chunk_id);

CREATE TABLE fleet (
    only_row boolean NOT NULL DEFAULT true,
    paused boolean NOT NULL DEFAULT false,
    prompts_hash text,
    lease_seconds double precision NOT NULL DEFAULT 30,
    model text NOT NULL DEFAULT ''::text,
    weights text,
    shipped_adapters boolean NOT NULL DEFAULT true,
    PRIMARY KEY (only_row),
    CHECK (only_row)
);

CREATE TABLE forgotten (
    hash text NOT NULL,
    PRIMARY KEY (hash)
);

CREATE TABLE imports (
    id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    created_at timestamp with time zone NOT NULL DEFAULT now(),
    PRIMARY KEY (id)
);

CREATE TABLE jobs (
    id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    stage text NOT NULL,
    key text NOT NULL,
    conversation_id text,
    payload jsonb NOT NULL DEFAULT '{}'::jsonb,
    entity_id text,
    group_key text,
    waits_for text,
    import_id bigint,
    spoken_at timestamp with time zone,
    state text NOT NULL DEFAULT 'pending'::text,
    worker text,
    sent_at timestamp with time zone,
    fence uuid,
    lease_until timestamp with time zone,
    not_before timestamp with time zone,
    attempts integer NOT NULL DEFAULT 0,
    losses integer NOT NULL DEFAULT 0,
    fresh boolean NOT NULL DEFAULT false,
    wanted_model text,
    error text,
    finished_at timestamp with time zone,
    model text,
    calls integer NOT NULL DEFAULT 0,
    prompt_tokens integer NOT NULL DEFAULT 0,
    cached_tokens integer NOT NULL DEFAULT 0,
    output_tokens integer NOT NULL DEFAULT 0,
    seconds double precision NOT NULL DEFAULT 0,
    message_ids text[] NOT NULL DEFAULT '{}'::text[],
    claim_ids text[] NOT NULL DEFAULT '{}'::text[],
    failed_at timestamp with time zone,
    retries integer NOT NULL DEFAULT 0,
    turn text,
    after_turn text,
    UNIQUE (stage, key),
    PRIMARY KEY (id),
    FOREIGN KEY (conversation_id) REFERENCES conversations(id) ON DELETE CASCADE,
    CHECK (state = ANY (ARRAY['pending'::text, 'running'::text, 'done'::text, 'failed'::text, 'cancelled'::text]))
);
CREATE INDEX jobs_conversation_id_idx ON jobs USING btree (conversation_id);
CREATE INDEX jobs_failed ON jobs USING btree (id) WHERE state = 'failed'::text;
CREATE INDEX jobs_failed_at_idx ON jobs USING btree (failed_at) WHERE failed_at IS NOT NULL;
CREATE INDEX jobs_finished_at_idx ON jobs USING btree (finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX jobs_in_flight ON jobs USING btree (worker) WHERE (state = ANY (ARRAY['pending'::text, 'running'::text])) AND worker IS NOT NULL;
CREATE INDEX jobs_open_groups ON jobs USING btree (group_key) WHERE state = ANY (ARRAY['pending'::text, 'running'::text]);
CREATE INDEX jobs_open_turns ON jobs USING btree (import_id, turn) WHERE (state = ANY (ARRAY['pending'::text, 'running'::text])) AND turn IS NOT NULL;
CREATE INDEX jobs_unsent ON jobs USING btree (import_id DESC, spoken_at DESC NULLS LAST, conversation_id, id) WHERE state = 'pending'::text AND worker IS NULL;
CREATE INDEX jobs_waiting_for_turn ON jobs USING btree (conversation_id) WHERE state = 'pending'::text AND after_turn IS NOT NULL;

CREATE TABLE messages (
    id text NOT NULL,
    conversation_id text NOT NULL,
    position integer NOT NULL,
    role text NOT NULL,
    speaker text,
    text text NOT NULL,
    sent_at timestamp with time zone,
    origin text,
    utc_offset integer NOT NULL DEFAULT 0,
    UNIQUE (conversation_id, "position"),
    PRIMARY KEY (id),
    FOREIGN KEY (conversation_id) REFERENCES conversations(id) ON DELETE CASCADE,
    CHECK (role = ANY (ARRAY['user'::text, 'assistant'::text, 'other'::text]))
);
CREATE INDEX messages_origin_idx ON messages USING btree (origin);

CREATE TABLE meta_pages (
    name text NOT NULL,
    text text NOT NULL,
    version integer NOT NULL DEFAULT 1,
    PRIMARY KEY (name)
);

CREATE TABLE mirrored_commit (
    only_row boolean NOT NULL DEFAULT true,
    sha text NOT NULL,
    PRIMARY KEY (only_row),
    CHECK (only_row)
);

CREATE TABLE notices (
    subject text NOT NULL,
    text text NOT NULL,
    posted_at timestamp with time zone NOT NULL DEFAULT now(),
    PRIMARY KEY (subject)
);

CREATE TABLE preparations (
    worker text NOT NULL,
    doing text NOT NULL,
    until timestamp with time zone NOT NULL,
    PRIMARY KEY (worker)
);

CREATE TABLE proposals (
    id text NOT NULL,
    entry jsonb NOT NULL,
    PRIMARY KEY (id)
);

CREATE TABLE requests (
    id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    body jsonb,
    state text NOT NULL DEFAULT 'pending'::text,
    outcome jsonb,
    key text,
    note jsonb,
    asked_at timestamp with time zone NOT NULL DEFAULT now(),
    UNIQUE (key),
    PRIMARY KEY (id),
    CHECK (state = ANY (ARRAY['pending'::text, 'done'::text, 'refused'::text]))
);

CREATE TABLE reviews (
    statement_id text NOT NULL,
    verdict text NOT NULL,
    reviewer text NOT NULL,
    decided_at timestamp with time zone NOT NULL,
    PRIMARY KEY (statement_id),
    CHECK (verdict = ANY (ARRAY['promoted'::text, 'rejected'::text]))
);

CREATE TABLE schema_migrations (
    version integer NOT NULL,
    applied_at timestamp with time zone NOT NULL DEFAULT now(),
    PRIMARY KEY (version)
);

CREATE TABLE secrets (
    conversation_id text NOT NULL,
    text text NOT NULL,
    PRIMARY KEY (conversation_id, text),
    FOREIGN KEY (conversation_id) REFERENCES conversations(id) ON DELETE CASCADE
);

CREATE TABLE statements (
    id text NOT NULL,
    chunk_id text NOT NULL,
    message_id text NOT NULL,
    span_start integer NOT NULL,
    text text NOT NULL,
    quotes text[] NOT NULL,
    reading text NOT NULL,
    tier text NOT NULL DEFAULT 'unverified'::text,
    draft_reason text,
    kind text NOT NULL DEFAULT 'fact'::text,
    earlier jsonb NOT NULL DEFAULT '[]'::jsonb,
    wording text,
    margin real,
    PRIMARY KEY (id),
    FOREIGN KEY (chunk_id) REFERENCES chunks(id) ON DELETE CASCADE,
    FOREIGN KEY (message_id) REFERENCES messages(id) ON DELETE CASCADE
);
CREATE INDEX statements_chunk_id_idx ON statements USING btree (chunk_id);
CREATE INDEX statements_message_id_idx ON statements USING btree (message_id);

CREATE TABLE thresholds (
    model text NOT NULL,
    adapter text NOT NULL DEFAULT ''::text,
    prompt_hash text NOT NULL,
    threshold double precision NOT NULL,
    PRIMARY KEY (model, adapter, prompt_hash)
);

CREATE TABLE type_attempts (
    entity_id text NOT NULL,
    outcome text NOT NULL,
    manifest text NOT NULL,
    generative boolean NOT NULL,
    job_id bigint NOT NULL,
    asked_at timestamp with time zone NOT NULL DEFAULT now(),
    PRIMARY KEY (entity_id),
    FOREIGN KEY (entity_id) REFERENCES entities(id) ON DELETE CASCADE,
    CHECK (outcome = ANY (ARRAY['typed'::text, 'unsure'::text, 'invalid'::text, 'deferred'::text]))
);

CREATE TABLE untidy (
    entity_id text NOT NULL,
    outline jsonb,
    PRIMARY KEY (entity_id),
    FOREIGN KEY (entity_id) REFERENCES entities(id) ON DELETE CASCADE
);

CREATE TABLE watched_files (
    path_hash text NOT NULL,
    signature text NOT NULL,
    PRIMARY KEY (path_hash)
);

CREATE TABLE workers (
    name text NOT NULL,
    host text NOT NULL,
    pid integer NOT NULL,
    model text NOT NULL,
    slots integer NOT NULL,
    stages text[] NOT NULL,
    prompts_hash text NOT NULL,
    accepting boolean NOT NULL DEFAULT true,
    joined_at timestamp with time zone NOT NULL DEFAULT now(),
    alive_until timestamp with time zone NOT NULL,
    weights text NOT NULL DEFAULT ''::text,
    outage text,
    PRIMARY KEY (name)
);
