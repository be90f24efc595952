"""Postgres and Redis: the configured ones, or private ones that run while a command needs them."""

from wikiwright.servers.session import open_ledger, open_servers

__all__ = ["open_ledger", "open_servers"]
