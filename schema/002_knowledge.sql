-- A run of messages on one topic: pointers and a label.
CREATE TABLE chunks (
    id text PRIMARY KEY,
    conversation_id text NOT NULL REFERENCES conversations ON DELETE CASCADE,
    first_position integer NOT NULL,
    end_position integer NOT NULL,
    label text,
    ignored boolean NOT NULL DEFAULT false
);
CREATE INDEX ON chunks (conversation_id);

-- The positions at which a conversation changes topic.
CREATE TABLE boundaries (
    conversation_id text NOT NULL REFERENCES conversations ON DELETE CASCADE,
    position integer NOT NULL,
    PRIMARY KEY (conversation_id, position)
);

-- A thing. It is held, without an article, until it is notable.
CREATE TABLE entities (
    id text PRIMARY KEY,
    name text NOT NULL,
    stem text,
    type text,
    kind text,
    notable boolean NOT NULL DEFAULT false
);

-- Titles and aliases by their folded form. `serial` tells a router which names are new to it.
CREATE TABLE entity_names (
    key text PRIMARY KEY,
    entity_id text NOT NULL REFERENCES entities ON DELETE CASCADE,
    name text NOT NULL,
    serial bigint GENERATED ALWAYS AS IDENTITY UNIQUE
);
CREATE INDEX ON entity_names (entity_id);

-- A name as typed in a chunk, `start` characters into its sentence.
-- `entity_id` is empty until it is routed.
CREATE TABLE chunk_entities (
    id text PRIMARY KEY,
    chunk_id text NOT NULL REFERENCES chunks ON DELETE CASCADE,
    message_id text NOT NULL REFERENCES messages ON DELETE CASCADE,
    -- The statement that names it. Empty for a name in a question.
    statement_id text,
    start integer NOT NULL DEFAULT 0,
    surface text NOT NULL,
    broad boolean NOT NULL DEFAULT false,
    entity_id text REFERENCES entities ON DELETE CASCADE
);
CREATE INDEX ON chunk_entities (chunk_id);
CREATE INDEX ON chunk_entities (message_id);
CREATE INDEX ON chunk_entities (entity_id);

-- What one span of a message says, in the third person. With a `draft_reason` it failed
-- grounding, and stays out of the articles until the owner promotes it.
CREATE TABLE statements (
    id text PRIMARY KEY,
    chunk_id text NOT NULL REFERENCES chunks ON DELETE CASCADE,
    message_id text NOT NULL REFERENCES messages ON DELETE CASCADE,
    span_start integer NOT NULL,
    text text NOT NULL,
    quotes text[] NOT NULL,
    -- The source sentence with its pronoun replaced: what `text` is checked against.
    reading text NOT NULL,
    tier text NOT NULL DEFAULT 'unverified',
    draft_reason text
);
CREATE INDEX ON statements (chunk_id);
CREATE INDEX ON statements (message_id);

-- A statement filed under one thing. `body` is the claim as the vault records it, so a claim
-- rebuilt from the vault needs no transcript.
CREATE TABLE claims (
    id text PRIMARY KEY,
    entity_id text NOT NULL REFERENCES entities ON DELETE CASCADE,
    conversation_id text NOT NULL REFERENCES conversations ON DELETE CASCADE,
    statement_id text NOT NULL,
    chunk_id text REFERENCES chunks ON DELETE CASCADE,
    body jsonb NOT NULL,
    state text NOT NULL DEFAULT 'held' CHECK (state IN ('held', 'queued', 'placed'))
);
CREATE INDEX ON claims (entity_id);
CREATE INDEX ON claims (conversation_id);
CREATE INDEX ON claims (statement_id);
CREATE INDEX ON claims (chunk_id);

-- Sections that a patch has asked for or the committer has mirrored. The lead has no heading.
CREATE TABLE sections (
    id text PRIMARY KEY,
    entity_id text NOT NULL REFERENCES entities ON DELETE CASCADE,
    heading text NOT NULL,
    version integer NOT NULL DEFAULT 0
);
CREATE INDEX ON sections (entity_id);

-- The patch work list: how strongly a chunk's claim belongs in a section.
CREATE TABLE chunk_sections (
    claim_id text NOT NULL REFERENCES claims ON DELETE CASCADE,
    section_id text NOT NULL REFERENCES sections ON DELETE CASCADE,
    margin real NOT NULL,
    PRIMARY KEY (claim_id, section_id)
);
CREATE INDEX ON chunk_sections (section_id);

-- Where each of a chunk's claims went. The key lets it enter once.
CREATE TABLE synthesized_chunk_sections (
    claim_id text PRIMARY KEY REFERENCES claims ON DELETE CASCADE,
    section_id text NOT NULL REFERENCES sections ON DELETE CASCADE
);
CREATE INDEX ON synthesized_chunk_sections (section_id);

-- Model answers by model, adapter and prompt, so that repeated work costs nothing.
CREATE TABLE answers (
    key text PRIMARY KEY,
    model text NOT NULL,
    adapter text NOT NULL DEFAULT '',
    prompt text NOT NULL,
    conversation_id text REFERENCES conversations ON DELETE CASCADE,
    question text NOT NULL,
    answer jsonb NOT NULL
);
CREATE INDEX ON answers (conversation_id);

CREATE TABLE thresholds (
    model text NOT NULL,
    adapter text NOT NULL DEFAULT '',
    prompt_hash text NOT NULL,
    threshold double precision NOT NULL,
    PRIMARY KEY (model, adapter, prompt_hash)
);
