"""The join secret: all that another machine needs to work for a hub."""

import base64
import ssl
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from pydantic import BaseModel, Field

from wikiwright.errors import WikiwrightError
from wikiwright.home import write_private
from wikiwright.ledger.roles import WORKER_ROLE
from wikiwright.names import stable_id
from wikiwright.servers.broker import WORKER, tls_query

_PREFIX = "ww1."
HOST_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._-]*$"


class Invitation(BaseModel):
    version: Literal[1] = 1
    host: str = Field(pattern=HOST_PATTERN)
    postgres_port: int
    redis_port: int
    database: str = Field(pattern=r"^\w+$")
    password: str = Field(pattern=r"^\w+$", repr=False)
    certificate: str

    def encode(self) -> str:
        return _PREFIX + base64.urlsafe_b64encode(self.model_dump_json().encode()).decode()

    @classmethod
    def decode(cls, secret: str) -> "Invitation":
        try:
            encoded = "".join(secret.split()).removeprefix(_PREFIX)
            invitation = cls.model_validate_json(base64.urlsafe_b64decode(encoded + "=="))
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(
                cadata=invitation.certificate
            )
        except (ValueError, TypeError, ssl.SSLError):
            raise WikiwrightError(
                "That join secret is damaged or cut short. "
                "`wikiwright hub --show-join` on the hub prints it again."
            ) from None
        return invitation

    def urls(self, home: Path) -> dict[str, str]:
        """The settings that reach the hub. Both servers must show the pinned certificate."""
        pinned = home / f"hub-{stable_id(self.certificate, length=8)}.crt"
        write_private(pinned, self.certificate)
        return {
            "database_url": (
                f"postgresql://{WORKER_ROLE}:{self.password}@{self.host}:{self.postgres_port}"
                f"/{self.database}?sslmode=verify-ca&sslrootcert={quote(str(pinned))}"
                "&gssencmode=disable"
            ),
            "redis_url": (
                f"rediss://{WORKER}:{self.password}@{self.host}:{self.redis_port}/0"
                f"?{tls_query(pinned)}"
            ),
        }
