#!/usr/bin/python3
"""Check the output of `skilltrail export`, as skilltrail-chain(5) says to.

This shares no code with skilltrail. It needs python3-cryptography. The exit
status is 0 for INTACT, 1 for BROKEN or TRUNCATED, 2 for bad usage or a file
that cannot be read, and 3 for EMPTY or UNKNOWN.
"""

import argparse
import base64
import hashlib
import json
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterable, Optional

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

FIELDS = "seq time type skill version name path body".split()
STRING = re.compile(rb'"(?:[^"\\]|\\.)*"', re.DOTALL)
ORIGIN = re.compile(rb'"(locator|repository|(market_)?source|replaced)":\Z')
ONLY_HASHES = re.compile(rb'"(forgotten|keyed):[0-9A-Za-z/&-]*"')
KEY = re.compile(r"skilltrail\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})")
CHECKPOINT = re.compile(
    r"(skilltrail checkpoint (\d+) ([0-9a-f]{64}) \S{24})"
    r"(?:(?!skilltrail checkpoint ).)*? skilltrail ([A-Za-z0-9+/]{91}=)",
    re.DOTALL,
)
MALFORMED = ValueError, KeyError, TypeError, AttributeError, RecursionError

# Each trusted key, with the entry that retired it, if one did.
Trust = dict[str, Optional[int]]


class Finding(Exception):
    """The record does not hold. The message starts with its state."""


class Unknown(Exception):
    """The export is too little to tell."""


@dataclass
class Erasable:
    """A string as it is stored. One from the body has its quotes."""

    text: bytes
    is_origin: bool = False
    is_name: bool = False

    def commitment(self, salt: str) -> str:
        return hash_netstrings(salt.encode(), self.text)

    def says_erased(self) -> bool:
        if self.is_origin:
            return bool(ONLY_HASHES.fullmatch(self.text))
        if self.is_name and re.match(rb'"?forgotten/', self.text):
            return True
        return b"forgotten:" in self.text or b"keyed:" in self.text


@dataclass
class Chain:
    """What has been read of an export."""

    hashes: dict[int, str] = field(default_factory=lambda: {0: "0" * 64})
    length: int = 0
    salted: bool = False
    digests_only: bool = False
    # The hash of each rewritten entry's text: as it is, and as promised.
    rewritten: dict[int, str] = field(default_factory=dict)
    promised: dict[int, str] = field(default_factory=dict)


def read_key(text: str) -> tuple[bytes, Ed25519PublicKey]:
    """Return the id and the key."""
    match = KEY.fullmatch(text)
    typed = base64.b64decode(match[2]) if match else b""
    key_id = hashlib.sha256(b"skilltrail\n" + typed).digest()[:4]
    if not match or typed[0] != 1 or key_id.hex() != match[1]:
        raise ValueError(f"{text!a} is not a public key")
    return key_id, Ed25519PublicKey.from_public_bytes(typed[1:])


def signed_by(key: str, line: str, signature: str) -> Optional[bool]:
    """Is the signature good? None if it has another key's id."""
    key_id, public = read_key(key)
    raw = base64.b64decode(signature, validate=True)
    if raw[:4] != key_id:
        return None
    try:
        public.verify(raw[4:], f"{line}\n".encode())
    except InvalidSignature:
        return False
    return True


def hash_netstrings(*values: bytes) -> str:
    joined = b"".join(b"%d:%s," % (len(value), value) for value in values)
    return hashlib.sha256(joined).hexdigest()


def fields_of(entry: dict[str, Any]) -> list[bytes]:
    return [
        bytes.fromhex(entry[f"{name}_hex"])
        if f"{name}_hex" in entry
        else str(entry[name]).encode()
        for name in FIELDS
    ]


def split(fields: list[bytes]) -> tuple[list[bytes], list[Erasable]]:
    """Return the outline, and the strings that `forget` may erase."""
    *fixed, name, path, body = fields
    strings = [Erasable(path)]
    if b"/" in name:
        strings.append(Erasable(name, is_name=True))
        name = b"/"

    def blank(string: re.Match[bytes]) -> bytes:
        if not re.search(rb"[/.:]", string[0]):
            return string[0]
        before = body[max(string.start() - 32, 0):string.start()]
        is_origin = bool(ORIGIN.search(before))
        is_name = before.endswith(b'"name":')
        strings.append(Erasable(string[0], is_origin, is_name))
        return b'"/"'

    outline = [*fixed, name, b"/" if path else b"", STRING.sub(blank, body)]
    return outline, strings


def commitments(entry: dict[str, Any], strings: list[Erasable]) -> list[str]:
    if not entry.get("original"):
        salt = entry["salt"].encode()
        return [
            string.commitment(hash_netstrings(salt, b"%d" % number))
            for number, string in enumerate(strings, 1)
        ]
    records = re.findall("(0[01])([0-9a-f]{64})", entry["original"])
    whole = "".join(map("".join, records)) == entry["original"]
    if entry.get("salt") or not whole or len(records) != len(strings):
        raise ValueError("its original does not fit it")
    found = []
    for (kind, value), string in zip(records, strings):
        if kind == "01" and not string.says_erased():
            raise ValueError("what stands for an erased string is not marked")
        found.append(value if kind == "01" else string.commitment(value))
    return found


def link(prev: str, digest: str) -> str:
    if not re.fullmatch("[0-9a-f]{64}", digest):
        raise ValueError("its digest is malformed")
    return hash_netstrings(prev.encode(), digest.encode())


def entry_hash(entry: dict[str, Any], chain: Chain) -> str:
    fields = fields_of(entry)
    original = entry.get("original")
    if not entry.get("salt") and not original:
        if chain.salted or entry.get("digest"):
            raise ValueError("it has no salt")
        return hash_netstrings(entry["prev"].encode(), *fields)
    chain.salted = True
    if original:
        if entry["type"] in ("forget", "signer"):
            raise ValueError("an entry of its type is never rewritten")
        json.loads(fields[-1].decode(errors="replace"), strict=False)
        text = hash_netstrings(original.encode(), *fields)
        chain.rewritten[entry["seq"]] = text
    outline, strings = split(fields)
    committed = map(str.encode, commitments(entry, strings))
    digest = hash_netstrings(*committed, *outline)
    if digest != entry["digest"]:
        raise ValueError("it does not match its digest")
    return link(entry["prev"], digest)


def follow_tombstone(entry: dict[str, Any], chain: Chain) -> None:
    for seq, text in json.loads(entry["body"]).get("entries", []):
        if not 0 < seq < entry["seq"]:
            raise ValueError("it names no earlier entry")
        chain.promised[seq] = text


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


def check_entry(entry: dict[str, Any], chain: Chain, trust: Trust) -> None:
    if not chain.length:
        chain.digests_only = "body" not in entry
        if chain.digests_only and entry["digest"] is None and entry["seq"] > 0:
            # The last entry of format 1, which has to be taken on trust.
            chain.length = int(entry["seq"])
            chain.hashes = {chain.length: entry["hash"]}
            return
    if entry["seq"] != chain.length + 1:
        raise ValueError("it is missing or out of place")
    if entry["prev"] != chain.hashes[chain.length]:
        raise ValueError("it does not follow from the one before")
    if chain.digests_only:
        if entry["hash"] != link(entry["prev"], entry["digest"]):
            raise ValueError("it does not match its hash")
    elif entry["hash"] != entry_hash(entry, chain):
        raise ValueError("it does not match its hash")
    elif entry["type"] == "signer":
        follow_signer(entry, trust)
    elif entry["type"] == "forget":
        follow_tombstone(entry, chain)
    chain.length += 1
    chain.hashes[chain.length] = entry["hash"]


def check_chain(lines: Iterable[bytes], trust: Trust) -> Chain:
    chain = Chain()
    for line in filter(bytes.strip, lines):
        try:
            check_entry(json.loads(line), chain, trust)
        except MALFORMED as error:
            seq = chain.length + 1
            raise Finding(f"BROKEN: entry {seq}: {error}") from error
    for seq in sorted({*chain.rewritten, *chain.promised}):
        if chain.rewritten.get(seq) != chain.promised.get(seq):
            raise Finding(f"BROKEN: entry {seq}: a tombstone disagrees")
    return chain


def check_checkpoints(text: str, chain: Chain, trust: Trust) -> int:
    """Return the last entry that a trusted key has signed for."""
    found = CHECKPOINT.findall(text)
    if not found:
        raise ValueError("there is no checkpoint in the file")
    signed = 0
    first = min(chain.hashes)
    for line, digits, head, signature in found:
        length = int(digits)
        results = [
            signed_by(key, line, signature)
            for key, retired in trust.items()
            if retired is None or length < retired
        ]
        if False in results:
            raise Finding(f"BROKEN: bad signature on {line!a}")
        if 0 < length < first:
            raise Unknown(
                f"UNKNOWN: digests start at entry {first}, so only a full"
                f" export shows that they follow from entry {length}"
            )
        if not length or chain.hashes.get(length) != head:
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
        chain = check_chain(lines, trust)
    scope = "checked consistency only"
    if checkpoint:
        text = checkpoint.read_text(errors="replace")
        scope = f"signed up to entry {check_checkpoints(text, chain, trust)}"
    if not chain.length:
        print("EMPTY: there are no entries to check")
        return 3
    if chain.digests_only:
        scope += f"; digests only, from entry {max(min(chain.hashes), 1)}"
    if chain.rewritten:
        scope += f"; {len(chain.rewritten)} rewritten by forget"
    print(f"INTACT: {chain.length} entries, {scope}")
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
    except Unknown as unknown:
        print(unknown)
        return 3
    except (OSError, ValueError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
