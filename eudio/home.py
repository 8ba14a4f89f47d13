"""The folder that holds one installation's data."""

import hashlib
import os
import secrets
import tempfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from core.errors import Refusal

LONGEST_SOCKET_PATH = 107


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def from_environment(cls) -> "Home":
        if chosen := os.environ.get("EUDIO_HOME"):
            return cls(Path(chosen).expanduser().resolve())
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root, and no other account can enter root's own folder.
            return cls(Path("/var/lib/eudio"))
        return cls(Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share").resolve() / "eudio")

    @property
    def programs(self) -> Path:
        return self.path / "programs"

    @property
    def database(self) -> Path:
        return self.path / "database"

    @property
    def broker(self) -> Path:
        return self.path / "broker"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def sockets(self) -> Path:
        inside = self.path / "sockets"
        fits = len(os.fsencode(inside / ".s.PGSQL.5432")) <= LONGEST_SOCKET_PATH
        # Other characters mean something in a URL, or in PostgreSQL's list of socket folders.
        if fits and quote(str(inside)) == str(inside):
            return inside
        return Path("/tmp") / f"eudio-{hashlib.sha256(os.fsencode(self.path)).hexdigest()[:16]}"

    @property
    def broker_socket(self) -> Path:
        return self.sockets / "valkey.sock"

    def create(self) -> None:
        try:
            # Others may pass through but not list: under root, PostgreSQL runs as another account.
            self.path.mkdir(mode=0o711, parents=True, exist_ok=True)
            self.logs.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise Refusal(f"Cannot use {self.path} as Eudio's home ({error.strerror}): set EUDIO_HOME.") from error

    def secret_key(self) -> str:
        file = self.path / "secret_key"
        if not file.exists():
            self.create()
            with tempfile.NamedTemporaryFile("w", dir=self.path) as draft:
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                try:
                    os.link(draft.name, file)
                except FileExistsError:
                    return file.read_text()  # another first command was quicker
        return file.read_text()
