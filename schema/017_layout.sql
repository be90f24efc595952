-- The vault computes its pages, so the ledger no longer follows claims from section to section.
DROP TABLE sentences, synthesized_chunk_sections, splits, surveys, sections;
ALTER TABLE jobs DROP COLUMN section_id;
-- The headings that the owner gave its page, and the model's type for it: empty once it is asked.
ALTER TABLE entities ADD COLUMN headings text[] NOT NULL DEFAULT '{}', ADD COLUMN guess text;

-- The conversations of an import take turns at routing, newest first, whichever is read first.
CREATE FUNCTION turn_at(started_at timestamptz, id text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN coalesce(
    (4e17 - extract(epoch FROM started_at - 'epoch'::timestamptz) * 1e6 + 1e17)::bigint, 9e17::bigint
) || ':' || id;

ALTER TABLE conversations ADD COLUMN turn text COLLATE "C";
UPDATE conversations SET turn = turn_at(started_at, id);
CREATE INDEX ON conversations (import_id, turn);

-- It never changes, or two conversations could wait for each other.
CREATE FUNCTION take_turn() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.turn := coalesce(NEW.turn, turn_at(NEW.started_at, NEW.id));
    RETURN NEW;
END $$;
CREATE TRIGGER take_turn BEFORE INSERT ON conversations FOR EACH ROW EXECUTE FUNCTION take_turn();

-- A job waits while one of its import with a turn before `after_turn` is open.
ALTER TABLE jobs ADD COLUMN turn text COLLATE "C", ADD COLUMN after_turn text COLLATE "C";
CREATE INDEX jobs_open_turns ON jobs (import_id, turn)
    WHERE state IN ('pending', 'running') AND turn IS NOT NULL;
CREATE INDEX jobs_waiting_for_turn ON jobs (conversation_id)
    WHERE state = 'pending' AND after_turn IS NOT NULL;

-- Filing may add a name from elsewhere in the chat, and say what type of thing it is.
ALTER TABLE chunk_entities ADD COLUMN is_routed boolean NOT NULL DEFAULT false,
    ADD COLUMN is_inherited boolean NOT NULL DEFAULT false, ADD COLUMN type text;
UPDATE chunk_entities SET is_routed = true WHERE entity_id IS NOT NULL;

-- A claim is filed under a name, routed to a subject, and placed once it has an edit.
-- `held` stays for the assistant's sentences on a topic that had not earned a page.
ALTER TABLE claims ALTER COLUMN entity_id DROP NOT NULL, ALTER COLUMN state SET DEFAULT 'filed',
    ADD COLUMN ended_at timestamptz, DROP CONSTRAINT claims_state_check;
UPDATE claims c SET state = 'filed' FROM entities e
WHERE e.id = entity_id AND state <> 'placed'
  AND (state = 'queued' OR notable OR body ->> 'kind' IS DISTINCT FROM 'learned');
ALTER TABLE claims ADD CHECK (state IN ('held', 'filed', 'routed', 'placed'));
ALTER TABLE entities DROP COLUMN notable;
-- The layout makes the copies now.
DELETE FROM claims WHERE body ->> 'is_copy' = 'true';
DROP INDEX claims_entity_id_idx;
CREATE INDEX ON claims (entity_id, serial);

-- Unfinished jobs go on under today's names. The librarian plans its own again.
CREATE TEMPORARY TABLE unfinished ON COMMIT DROP AS
SELECT * FROM jobs WHERE state <> 'done' AND conversation_id IS NOT NULL AND stage IN (
    'refer', 'screen', 'claim', 'ground', 'extract', 'domain', 'compare', 'label', 'section',
    'topic', 'learn', 'explain', 'route', 'file', 'create', 'type', 'heading', 'patch', 'rivals',
    'adjoin'
);
DELETE FROM jobs WHERE id IN (SELECT id FROM unfinished)
    OR (state <> 'done' AND conversation_id IS NULL);
DELETE FROM requests
WHERE state = 'pending' AND body ->> 'command' IN ('survey', 'reshape', 'wikify-plan');
-- What a receipt would undo is a commit of the former format.
DELETE FROM requests WHERE key IS NOT NULL AND state <> 'pending';
UPDATE untidy SET outline = NULL;

-- A claim that was yet to be compared is handed over again. Its edit lands once.
UPDATE claims SET state = 'filed' WHERE id IN (
    SELECT payload ->> 'claim' FROM unfinished WHERE stage = 'rivals'
);

INSERT INTO jobs (stage, key, conversation_id, payload, entity_id, group_key, waits_for, state,
                  import_id, spoken_at)
SELECT work.stage, 'upgrade:' || work.key, c.id, work.payload, work.entity_id, work.group_key,
       work.waits_for, work.state, c.import_id, c.started_at
FROM (
    SELECT CASE WHEN stage = 'ground' THEN 'verify' WHEN stage = 'compare' THEN 'reconcile'
                WHEN stage = 'adjoin' THEN 'note'
                WHEN stage IN ('refer', 'screen', 'claim') THEN 'state' ELSE 'triage' END AS stage,
           key, conversation_id, payload, entity_id,
           CASE WHEN stage = 'adjoin' THEN 'file:' || conversation_id
                WHEN stage <> 'compare' THEN 'gather:' || conversation_id END AS group_key,
           CASE WHEN stage = 'adjoin' THEN 'gather:' || conversation_id END AS waits_for,
           CASE WHEN state = 'cancelled' THEN state ELSE 'pending' END AS state
    FROM unfinished
    WHERE stage IN ('refer', 'screen', 'claim', 'ground', 'compare', 'adjoin')
       OR (stage = 'extract' AND payload ? 'span')
    UNION ALL
    -- The statements that had passed their check, and were not filed yet.
    SELECT 'subjects', s.id, k.conversation_id,
           jsonb_build_object('chunk', k.id, 'statement', s.id), NULL,
           'gather:' || k.conversation_id, NULL, 'pending'
    FROM statements s JOIN chunks k ON k.id = chunk_id
    WHERE draft_reason IS NULL AND kind <> 'learned'
      AND NOT EXISTS (SELECT FROM claims WHERE statement_id = s.id)
      AND k.conversation_id IN (SELECT conversation_id FROM unfinished WHERE state <> 'cancelled')
      AND NOT EXISTS (
          SELECT FROM jobs j WHERE j.conversation_id = k.conversation_id AND state <> 'done'
            AND (payload ->> 'statement' = s.id OR payload -> 'statements' ? s.id)
      ) AND s.id NOT IN (
          SELECT payload ->> 'statement' FROM unfinished WHERE stage = 'ground'
      )
    UNION ALL
    SELECT DISTINCT 'route', conversation_id, conversation_id, '{}'::jsonb, NULL,
           NULL, 'file:' || conversation_id, 'pending'
    FROM claims WHERE state = 'filed'
) work JOIN conversations c ON c.id = work.conversation_id
ON CONFLICT (stage, key) DO NOTHING;

UPDATE jobs j SET turn = c.turn, after_turn = CASE WHEN stage = 'route' THEN c.turn END
FROM conversations c
WHERE c.id = conversation_id AND state <> 'done' AND stage NOT IN ('reconcile', 'infobox');
