"""Self-signed certificates. Workers pin the hub's, so only the web page's needs names."""

import hashlib
import ipaddress
import ssl
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from pathlib import Path

from wikiwright.home import write_private
from wikiwright.names import stable_id

# Apple's systems refuse a web certificate that lasts over 825 days.
_HUB_DAYS, _WEB_DAYS, _WEB_RENEWAL_DAYS = 365 * 20, 800, 400


def ensure_certificate(folder: Path) -> tuple[Path, Path]:
    """Returns the paths of the certificate and its key."""
    certificate_path, key_path = folder / "hub.crt", folder / "hub.key"
    if not certificate_path.exists():
        certificate, key = _generate("wikiwright hub", (), _HUB_DAYS)
        write_private(key_path, key)
        write_private(certificate_path, certificate)
    return certificate_path, key_path


def ensure_web_certificate(folder: Path, names: Collection[str]) -> Path:
    """One file, with the key. It is made anew for other names, and well before it runs out."""
    path = folder / f"web-{stable_id(*sorted(names), length=8)}.pem"
    renew_before = datetime.now(UTC) - timedelta(days=_WEB_RENEWAL_DAYS)
    if not path.exists() or path.stat().st_mtime < renew_before.timestamp():
        write_private(path, "".join(_generate("wikiwright", names, _WEB_DAYS)))
    return path


def fingerprint(path: Path) -> str:
    """SHA-256, as a browser shows it."""
    text = path.read_text()
    pem = text[text.index(ssl.PEM_HEADER) : text.index(ssl.PEM_FOOTER)] + ssl.PEM_FOOTER
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(pem)).digest().hex(" ").upper()


def _generate(title: str, names: Collection[str], days: int) -> tuple[str, str]:
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    def named(name: str) -> x509.GeneralName:
        try:
            return x509.IPAddress(ipaddress.ip_address(name))
        except ValueError:
            return x509.DNSName(name.encode("idna").decode())

    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, title)])
    now = datetime.now(UTC)
    builder = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=2))
        .not_valid_after(now + timedelta(days=days))
    )
    if names:
        usage = x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.SERVER_AUTH])
        builder = builder.add_extension(usage, critical=False).add_extension(
            x509.SubjectAlternativeName(map(named, sorted(names))), critical=False
        )
    certificate = builder.sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return certificate.public_bytes(pem).decode(), private.decode()
