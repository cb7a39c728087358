"""Keys in PEM files, and the DSSE envelope."""

import base64
import contextlib
import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_pem_private_key, load_pem_public_key
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import FormatError, UnverifiedSignatureError
from securesystemslib.signer import CryptoSigner, Key, Signature, Signer, SSlibKey

from paperknife.errors import ConfigError
from paperknife.gate.statement import PAYLOAD_TYPE, statement_for
from paperknife.report.loading import read_bytes
from paperknife.report.model import Report

PASSPHRASE = "PAPERKNIFE_KEY_PASSPHRASE"


def load_signer(path: Path) -> Signer:
    passphrase = os.environ.get(PASSPHRASE, "").encode() or None
    pem = _key_file(path, "--sign")
    locked = b"ENCRYPTED" in pem
    try:
        return CryptoSigner(load_pem_private_key(pem, passphrase if locked else None))
    except (ValueError, TypeError, UnsupportedAlgorithm):
        if locked:
            raise ConfigError(f"--sign: {path} needs its passphrase, in ${PASSPHRASE}") from None
        raise ConfigError(f"--sign: {path} is not an Ed25519, ECDSA or RSA private key in PEM form") from None


def load_public_key(path: Path) -> Key:
    try:
        return SSlibKey.from_crypto(load_pem_public_key(_key_file(path, "--key")))
    except (ValueError, UnsupportedAlgorithm):
        raise ConfigError(
            f"--key: {path} is not a public key in PEM form; `openssl pkey -pubout` makes one"
        ) from None


def _key_file(path: Path, option: str) -> bytes:
    if "-----BEGIN" in str(path):
        raise ConfigError(f"{option}: give the path of a key file, not the key itself")
    return read_bytes(path)


def attestation(report: Report, evidence: Mapping[str, bytes], signer: Signer) -> bytes:
    payload = statement_for(report, evidence).model_dump_json(by_alias=True, exclude_none=True)
    envelope = Envelope(payload.encode(), PAYLOAD_TYPE, {})
    envelope.sign(signer)
    return f"{json.dumps(envelope.to_dict(), indent=2)}\n".encode()


def covers_history(document: bytes, history: bytes) -> bool:
    """Whoever signed it. A second signature must not hide an edit that the first would show."""
    try:
        return hashlib.sha256(history).hexdigest().encode() in base64.b64decode(
            json.loads(document)["payload"]
        )
    except (ValueError, TypeError, KeyError, RecursionError):
        return False


def signed_payload(document: bytes, key: Key) -> bytes:
    """Raises ValueError, with the reason, unless `key` signed an in-toto statement here."""
    try:
        fields = json.loads(document)
        # DSSE makes the key id an optional hint, and the library insists on it.
        fields["signatures"] = [
            {"keyid": str(number), "sig": each["sig"]} for number, each in enumerate(fields["signatures"])
        ]
        envelope = Envelope.from_dict(fields)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, FormatError):
        raise ValueError("The attestation is cut short, or is not a DSSE envelope.") from None
    if envelope.payload_type != PAYLOAD_TYPE:
        raise ValueError("The envelope does not hold an in-toto statement.")
    for signature in envelope.signatures.values():
        with contextlib.suppress(UnverifiedSignatureError):
            key.verify_signature(Signature(key.keyid, signature.signature), envelope.pae())
            return envelope.payload
    raise ValueError("This key did not sign the attestation, or it was changed afterwards.")
