"""Checks an export and its proofs with libraries that know nothing of Almanac.

Standard input is JSON: the key, the checkpoints, the export's lines and the proofs.
"""

import json
import sys
from base64 import b64decode
from hashlib import sha256

import rfc8785
from tlog_scales.signing import Vkey
from tlog_scales.tlog import Checkpoint, ConsistencyProof, InclusionProof

given = json.load(sys.stdin)
earlier, latest = (Checkpoint.from_text(note) for note in given["checkpoints"])
for checkpoint in (earlier, latest):
    checkpoint.verify(Vkey.from_string(given["key"]))

roots = {earlier.size: earlier.root_hash, latest.size: latest.root_hash}
for proof in given["consistency"]:
    path = [b64decode(node) for node in proof["hashes"]]
    root = roots.setdefault(proof["from"], b64decode(proof["fromRoot"]))
    ConsistencyProof(proof["from"], latest.size, path).check(root, latest.root_hash)

for line, proof in zip(given["lines"], given["inclusion"], strict=True):
    entry = line["entry"]
    salted = b64decode(line["salt"]) + rfc8785.dumps(line["data"])
    assert sha256(salted).digest() == b64decode(entry["dataHash"]), entry
    leaf = sha256(b"\0" + rfc8785.dumps(entry)).digest()
    path = [b64decode(node) for node in proof["hashes"]]
    InclusionProof(entry["position"], latest.size, path).check(leaf, latest.root_hash)

print(f"accepted {len(given['lines'])}")
