"""Model engines behind two verbs, generate and classify."""
