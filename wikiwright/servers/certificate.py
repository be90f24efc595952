"""The hub's self-signed certificate. Workers pin it, so no name or address is part of the trust."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from wikiwright.home import write_private


def ensure_certificate(folder: Path) -> tuple[Path, Path]:
    """Returns the paths of the certificate and its key."""
    certificate_path, key_path = folder / "hub.crt", folder / "hub.key"
    if not certificate_path.exists():
        certificate, key = _generate()
        write_private(key_path, key)
        write_private(certificate_path, certificate)
    return certificate_path, key_path


def _generate() -> tuple[str, str]:
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "wikiwright hub")])
    now = datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=2))
        .not_valid_after(now + timedelta(days=365 * 20))
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return certificate.public_bytes(pem).decode(), private.decode()
