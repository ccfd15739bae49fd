"""Small files that every process of one installation must agree on."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path


def secret_key(folder: Path) -> str:
    file = folder / "secret-key"
    if not file.exists():
        # Linking a finished file lets exactly one of several starting processes win.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, contextlib.suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, file)
    return file.read_text()


def remember_address(folder: Path, address: str) -> None:
    (folder / "address").write_text(address)


def last_address(folder: Path) -> str:
    """Where `pulseline up` last listened, for links printed by other commands."""
    file = folder / "address"
    return file.read_text() if file.exists() else "http://127.0.0.1:8000"
