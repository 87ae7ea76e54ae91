"""The files of the browser client, which both hosts hand out as they are."""

from pathlib import Path

CLIENT = Path(__file__).parent / "client"
MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".webp": "image/webp",
}


def client_files() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted(CLIENT.iterdir()) if path.suffix in MEDIA_TYPES}
