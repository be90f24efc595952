-- All that a joined worker may do. Roles belong to the cluster and not to one database, so this
-- is no migration: the hub applies it each time it opens to a network.
REVOKE ALL ON ALL TABLES IN SCHEMA public FROM wikiwright_worker;

-- It reads transcripts and the committer's mirrors, and can change neither.
GRANT SELECT ON schema_migrations, fleet, vault_weights,
    conversations, messages, imports, meta_pages, forgotten,
    reviews, adapters, adapter_uses, untidy, disowned, notices TO wikiwright_worker;

-- It records what the stages find, and queues edits for the committer to check.
GRANT SELECT, INSERT, UPDATE ON
    jobs, edits, answers, thresholds, boundaries, chunks, entities, entity_names, chunk_entities,
    statements, claims, type_attempts, secrets, exchanges TO wikiwright_worker;

GRANT SELECT, INSERT, UPDATE, DELETE ON workers, preparations TO wikiwright_worker;

-- `status` counts the owner's commands that wait. What they say stays closed.
GRANT SELECT (state) ON requests TO wikiwright_worker;
