-- A claim's section is chosen in one call, and no longer by votes.
DROP TABLE chunk_sections;

-- Finds About me and the user's projects.
CREATE INDEX ON entities (lower(type)) WHERE lower(type) IN ('about me', 'project');

-- Conversations that the owner marked as fiction or as someone else's. The vault holds the list.
CREATE TABLE disowned (
    conversation_id text PRIMARY KEY,
    reason text NOT NULL
);

-- Where an older vault's statements belong, from when the model is asked until they are moved.
CREATE TABLE surveys (
    statement_id text PRIMARY KEY,
    body jsonb NOT NULL
);
