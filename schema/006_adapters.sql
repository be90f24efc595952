-- LoRA adapters. Workers can't see the hub's disk, so they fetch the files from here.
CREATE TABLE adapters (
    -- SHA-256 of the base model's name, the prompts and both files.
    checksum text PRIMARY KEY,
    name text NOT NULL UNIQUE,
    base_model text NOT NULL,
    -- By prompt name, the wording that it was trained on.
    prompts jsonb NOT NULL,
    config bytea NOT NULL,
    weights bytea NOT NULL,
    added_at timestamptz NOT NULL DEFAULT now()
);
-- Uncompressed, so that a slice can be read without the rest.
ALTER TABLE adapters ALTER weights SET STORAGE EXTERNAL;

-- The latest comparison with the base model, on held-back conversations.
CREATE TABLE adapter_scores (
    checksum text NOT NULL REFERENCES adapters ON DELETE CASCADE,
    prompt text NOT NULL,
    metric text NOT NULL,
    questions integer NOT NULL,
    base double precision NOT NULL,
    adapted double precision NOT NULL,
    PRIMARY KEY (checksum, prompt)
);

-- Which adapter answers a prompt on the workers that hold a model.
CREATE TABLE adapter_uses (
    model text NOT NULL,
    prompt text NOT NULL,
    checksum text NOT NULL REFERENCES adapters ON DELETE CASCADE,
    PRIMARY KEY (model, prompt)
);

-- What turns a stored answer into a training row. The job is named by stage and key, which `redo`
-- keeps. Everything in `fields` is also in `question` or in the policy.
ALTER TABLE answers
    ADD fields jsonb,
    ADD stage text,
    ADD job_key text,
    ADD from_teacher boolean NOT NULL DEFAULT false;

-- A segmenter adapter names a chunk as it finds it. The chunk takes the label from here.
ALTER TABLE boundaries ADD label text;
