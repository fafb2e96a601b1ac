#!/usr/bin/python3
"""Check the output of `skilltrail export`, as skilltrail-chain(5) says to.

This shares no code with skilltrail. It needs python3-cryptography. The exit
status is 0 for INTACT, 1 for BROKEN or TRUNCATED, 2 for bad usage or a file
that cannot be read, and 3 for EMPTY.
"""

import argparse
import base64
import hashlib
import json
import re
import sys
from pathlib import Path
from typing import Any, Iterable, Optional

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

FIELDS = "prev seq time type skill version name path body".split()
KEY = re.compile(r"skilltrail\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})")
CHECKPOINT = re.compile(
    r"(skilltrail checkpoint (\d+) ([0-9a-f]{64}) \S{24})"
    r"(?:(?!skilltrail checkpoint ).)*? skilltrail ([A-Za-z0-9+/]{91}=)",
    re.DOTALL,
)

# Each trusted key, with the entry that retired it, if one did.
Trust = dict[str, Optional[int]]


class Finding(Exception):
    """The record does not hold. The message starts with its state."""


def read_key(text: str) -> tuple[bytes, Ed25519PublicKey]:
    """Return the id and the key."""
    match = KEY.fullmatch(text)
    typed = base64.b64decode(match[2]) if match else b""
    fingerprint_key_id = hashlib.sha256(b"skilltrail\n" + typed).digest()[:4]
    if not match or typed[0] != 1 or fingerprint_key_id.hex() != match[1]:
        raise ValueError(f"{text!a} is not a public key")
    return fingerprint_key_id, Ed25519PublicKey.from_public_bytes(typed[1:])


def signed_by(key: str, line: str, signature: str) -> Optional[bool]:
    """Is the signature good? None if it has another key's id."""
    fingerprint_key_id, public = read_key(key)
    raw = base64.b64decode(signature, validate=True)
    if raw[:4] != fingerprint_key_id:
        return None
    try:
        public.verify(raw[4:], f"{line}\n".encode())
    except InvalidSignature:
        return False
    return True


def entry_hash(entry: dict[str, Any]) -> str:
    digest = hashlib.sha256()
    for field in FIELDS:
        value = str(entry[field]).encode()
        if f"{field}_hex" in entry:
            value = bytes.fromhex(entry[f"{field}_hex"])
        digest.update(b"%d:%s," % (len(value), value))
    return digest.hexdigest()


def follow_signer(entry: dict[str, Any], trust: Trust) -> None:
    if "body_hex" in entry:
        raise ValueError("its body is not text")
    body = json.loads(entry["body"])
    old, new = body["old"], body["new"]
    for key in old, new:
        read_key(key)
    if body["cause"] != "rotated":
        return
    line = f"skilltrail rotation {entry['prev']} {new}"
    if not signed_by(old, line, body["signature"]):
        raise ValueError("its signature is not valid")
    if old in trust and trust[old] is None:
        trust[old] = entry["seq"]
        trust.setdefault(new, None)


def check_chain(lines: Iterable[bytes], trust: Trust) -> list[str]:
    """Return the hash of each entry, at the index of its seq."""
    hashes = ["0" * 64]
    for line in filter(bytes.strip, lines):
        try:
            entry = json.loads(line)
            if entry["seq"] != len(hashes):
                raise ValueError("it is missing or out of place")
            if entry["prev"] != hashes[-1]:
                raise ValueError("it does not follow from the one before")
            if entry["hash"] != entry_hash(entry):
                raise ValueError("it does not match its hash")
            if entry["type"] == "signer":
                follow_signer(entry, trust)
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise Finding(f"BROKEN: entry {len(hashes)}: {error}") from error
        hashes.append(entry["hash"])
    return hashes


def check_checkpoints(text: str, hashes: list[str], trust: Trust) -> int:
    """Return the last entry that a trusted key has signed for."""
    found = CHECKPOINT.findall(text)
    if not found:
        raise ValueError("there is no checkpoint in the file")
    signed = 0
    for line, digits, head, signature in found:
        length = int(digits)
        results = [
            signed_by(key, line, signature)
            for key, retired in trust.items()
            if retired is None or length < retired
        ]
        if False in results:
            raise Finding(f"BROKEN: bad signature on {line!a}")
        if not 0 < length < len(hashes) or hashes[length] != head:
            raise Finding(f"TRUNCATED: entry {length} is not as it was signed")
        if True in results:
            signed = max(signed, length)
    if not signed:
        raise Finding("BROKEN: no checkpoint is signed by a trusted key")
    return signed


def verify(export: Path, checkpoint: Optional[Path], key: str) -> int:
    if key and not KEY.fullmatch(key):
        key = Path(key).read_text(errors="replace")
    trust: Trust = {match[0]: None for match in KEY.finditer(key)}
    if checkpoint and not trust:
        raise ValueError("--checkpoint needs a public key from --key")
    with export.open("rb") as lines:
        hashes = check_chain(lines, trust)
    scope = "checked consistency only"
    if checkpoint:
        text = checkpoint.read_text(errors="replace")
        scope = f"signed up to entry {check_checkpoints(text, hashes, trust)}"
    if len(hashes) == 1:
        print("EMPTY: there are no entries to check")
        return 3
    print(f"INTACT: {len(hashes) - 1} entries, {scope}")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export", type=Path, help="a file, or /dev/stdin")
    parser.add_argument("--checkpoint", type=Path, help="checkpoints or a log")
    parser.add_argument("--key", default="", help="a public key, or its file")
    args = parser.parse_args()
    try:
        return verify(args.export, args.checkpoint, args.key)
    except Finding as finding:
        print(finding)
        return 1
    except (OSError, ValueError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
