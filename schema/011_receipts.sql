-- A request from the web page has a key, so that a second click finds the first. It stays once it
-- is done, with what the page is to say of it.
ALTER TABLE requests
    ADD key text UNIQUE,
    ADD note jsonb,
    ADD asked_at timestamptz NOT NULL DEFAULT now();

-- When an attempt last failed, and how often the owner has sent the job round again.
ALTER TABLE jobs
    ADD failed_at timestamptz,
    ADD retries integer NOT NULL DEFAULT 0;
CREATE INDEX ON jobs (failed_at) WHERE failed_at IS NOT NULL;
