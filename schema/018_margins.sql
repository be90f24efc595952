-- In log-odds, how far a draft's check fell short. A near miss is worth asking the owner about.
ALTER TABLE statements ADD margin real;
