ALTER TABLE statements
    ADD kind text NOT NULL DEFAULT 'fact',
    -- The evidence from turns before its own.
    ADD earlier jsonb NOT NULL DEFAULT '[]',
    -- As the model wrote it, with markers where `text` has dates.
    ADD wording text;

-- Whether the statement was filed under this subject.
ALTER TABLE chunk_entities ADD home boolean NOT NULL DEFAULT false;
CREATE INDEX ON chunk_entities (statement_id);

-- A correction is also looked for among the latest claims, whatever their subject.
ALTER TABLE claims ADD serial bigint GENERATED ALWAYS AS IDENTITY UNIQUE;
CREATE INDEX ON sentences USING gin (claim_ids) WHERE state <> 'current';

-- Passwords that were told in prose. They are masked in all that leaves for the vault.
CREATE TABLE secrets (
    conversation_id text NOT NULL REFERENCES conversations ON DELETE CASCADE,
    text text NOT NULL,
    PRIMARY KEY (conversation_id, text)
);

-- Finds "Omar (cousin)" and "Omar (dentist)" by their common start.
CREATE INDEX ON entity_names USING spgist (key);
