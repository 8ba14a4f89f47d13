"""A ZIP file that is an RO-Crate 1.1, with digests and a script that checks it."""

import hashlib
import json
import mimetypes
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from django.utils import timezone

from core.tables.writing import table_bytes

VERIFIER = Path(__file__).with_name("verify.py")
SPECIFICATION = "https://w3id.org/ro/crate/1.1"


@dataclass
class Crate:
    name: str
    description: str
    # By path: what the file is, and its content.
    files: dict[str, tuple[str, bytes]] = field(default_factory=dict)

    def add_text(self, path: str, description: str, text: str) -> None:
        self.files[path] = description, text.encode()

    def add_json(self, path: str, description: str, content: Any) -> None:
        self.add_text(path, description, json.dumps(content, indent=2, ensure_ascii=False, default=str) + "\n")

    def add_table(self, path: str, description: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        self.files[path] = description, b"".join(table_bytes("csv", header, rows))

    def _metadata(self) -> dict[str, Any]:
        parts = [
            {"@id": path, "@type": "File", "name": path, "description": description, "contentSize": str(len(content))}
            | {"encodingFormat": mimetypes.guess_type(path)[0] or "text/plain", "sha256": _digest(content)}
            for path, (description, content) in self.files.items()
        ]
        descriptor = {"@id": "ro-crate-metadata.json", "@type": "CreativeWork", "about": {"@id": "./"}}
        root = {
            "@id": "./",
            "@type": "Dataset",
            "name": self.name,
            "description": self.description,
            "datePublished": timezone.localdate().isoformat(),
            "license": "None is granted, unless whoever publishes this archive states one.",
            "hasPart": [{"@id": path} for path in self.files],
        }
        software = {"@id": "#eudio", "@type": "SoftwareApplication", "name": "Eudio"}
        made = {"@id": "#export", "@type": "CreateAction", "instrument": {"@id": "#eudio"}, "result": {"@id": "./"}}
        return {
            "@context": [f"{SPECIFICATION}/context", {"sha256": "https://schema.org/sha256"}],
            "@graph": [descriptor | {"conformsTo": {"@id": SPECIFICATION}}, root, *parts, software, made],
        }

    def zipped(self) -> Iterator[bytes]:
        self.add_text("verify.py", "Checks the archive, with nothing but Python.", VERIFIER.read_text("utf-8"))
        contents = {path: content for path, (_, content) in self.files.items()}
        contents["ro-crate-metadata.json"] = json.dumps(self._metadata(), indent=2, ensure_ascii=False).encode()
        contents["SHA256SUMS"] = "".join(f"{_digest(content)}  {path}\n" for path, content in contents.items()).encode()
        with TemporaryFile() as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
                for path, content in contents.items():
                    archive.writestr(path, content)
            file.seek(0)
            yield from iter(lambda: file.read(1 << 20), b"")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
