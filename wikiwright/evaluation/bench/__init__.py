"""Times the real pipeline in a throwaway vault and ledger."""
