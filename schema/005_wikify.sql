-- Articles that changed since wikify last saw them. During a pass, `outline` is the article as
-- its jobs read it; any change to the article empties it.
CREATE TABLE untidy (
    entity_id text PRIMARY KEY REFERENCES entities ON DELETE CASCADE,
    outline jsonb
);

-- The last try at typing an untyped article. `manifest` is a hash of the types that were offered.
CREATE TABLE type_attempts (
    entity_id text PRIMARY KEY REFERENCES entities ON DELETE CASCADE,
    outcome text NOT NULL CHECK (outcome IN ('typed', 'unsure', 'invalid', 'deferred')),
    manifest text NOT NULL,
    generative boolean NOT NULL,
    job_id bigint NOT NULL,
    asked_at timestamptz NOT NULL DEFAULT now()
);

-- Articles that were split off a section. With `takes_section`, its later claims go to them.
CREATE TABLE splits (
    section_id text PRIMARY KEY REFERENCES sections ON DELETE CASCADE,
    parent_id text NOT NULL REFERENCES entities ON DELETE CASCADE,
    child_id text NOT NULL REFERENCES entities ON DELETE CASCADE,
    takes_section boolean NOT NULL
);
CREATE INDEX ON splits (parent_id);
CREATE INDEX ON splits (child_id);

-- Wikify's edits wait as `proposed` until their pass ends, so that a dry run can show them.
ALTER TABLE edits DROP CONSTRAINT edits_state_check;
ALTER TABLE edits ADD CHECK (state IN ('proposed', 'pending', 'landed', 'refused'));
CREATE INDEX ON edits (seq) WHERE state = 'proposed';

INSERT INTO untidy SELECT id FROM entities WHERE stem IS NOT NULL;
