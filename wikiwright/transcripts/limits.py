"""How large an input may be. Each limit is far above any real export."""

MESSAGE_CHARACTERS = 4_000_000
TEXT_FILE_CHARACTERS = 32_000_000
TEXT_FILE_LINES = 1_000_000
# One conversation of a JSON array, or one line of JSONL.
RECORD_CHARACTERS = 64_000_000
# The words kept from one conversation, which are held in memory together.
CONVERSATION_CHARACTERS = 128_000_000
TITLE_CHARACTERS = 200
# Failed attempts to find the next record after a broken one, before the file is given up.
RECOVERY_ATTEMPTS = 1_000
# Records that no format knows, before the file is given up.
UNRECOGNISED_RECORDS = 1_000

ARCHIVE_DEPTH = 3
EXPANDED_BYTES = 32 * 2**30
# Real exports shrink 5 to 30 times. Smaller contents than this may shrink by any ratio.
EXPANSION_RATIO = 500
EXPANSION_ALLOWANCE_BYTES = 64 * 2**20
