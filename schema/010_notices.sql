-- Conversations are read newest first.
DROP INDEX jobs_unsent;
CREATE INDEX jobs_unsent ON jobs (import_id DESC, spoken_at DESC NULLS LAST, conversation_id, id)
    WHERE state = 'pending' AND worker IS NULL;

-- What the committer and the folder watcher have to tell the owner.
CREATE TABLE notices (
    subject text PRIMARY KEY,
    text text NOT NULL,
    posted_at timestamptz NOT NULL DEFAULT now()
);
