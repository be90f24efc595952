-- The name of the folder that a coding agent worked in. NULL until an import tells it.
-- `forget` leaves '', which no import overwrites.
ALTER TABLE conversations ADD project text;
