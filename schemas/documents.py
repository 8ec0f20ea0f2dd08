"""The input: a document, and its forms on the text topic."""

import re
from typing import Any

import msgspec
import xxhash

from nearkb.schemas.errors import InputError
from nearkb.schemas.limits import MAX_ID_CHARS, MAX_INPUT_BYTES

_JSON_OBJECT = re.compile(r'\s*\{\s*["}]')


class Document(msgspec.Struct, frozen=True):
    text: str
    id: str = ""
    source: str | None = None
    key: bytes | None = None
    """The Kafka key. Without one, a document counts every time it arrives."""

    def fingerprint(self) -> str | None:
        """Equal for documents that count only once together."""
        if self.key is None:
            return None
        return xxhash.xxh3_128_hexdigest(len(self.key).to_bytes(4) + self.key + self.text.encode())


def looks_like_json(text: str) -> bool:
    return _JSON_OBJECT.match(text) is not None


class DocumentCodec:
    """Documents as messages of the text topic, and as JSON Lines records."""

    def __init__(self, text_field: str = "text") -> None:
        self._text_field = text_field
        # Users' own topics may hold anything under "id" and "source"; only strings and numbers are kept.
        labels = [(name, Any, None) for name in ("id", "source") if name != text_field]
        record = msgspec.defstruct("Record", [("text", str), *labels], rename={"text": text_field})
        self._decoder: msgspec.json.Decoder[Any] = msgspec.json.Decoder(record)

    def encode(self, document: Document) -> bytes:
        return msgspec.json.encode({"id": document.id, "source": document.source, self._text_field: document.text})

    def decode(self, key: bytes | None, value: bytes, default_id: str) -> Document:
        """Read a message: UTF-8 text, or a JSON object."""
        if len(value) > MAX_INPUT_BYTES:
            raise InputError(f"the message has {len(value)} bytes, and the limit is {MAX_INPUT_BYTES}")
        try:
            text = value.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"the message is not UTF-8: {error}") from error
        if "\0" in text:
            raise InputError("the message holds NUL bytes: it is binary or UTF-16, not UTF-8 text")
        document = self.decode_json(text) if looks_like_json(text) else Document(text)
        key_as_id = (key or b"").decode(errors="backslashreplace")[:MAX_ID_CHARS]
        return Document(document.text, document.id or key_as_id or default_id, document.source, key or None)

    def decode_json(self, json: str) -> Document:
        try:
            record = self._decoder.decode(json)
        except msgspec.DecodeError as error:
            raise InputError(f'expected a JSON object with a string "{self._text_field}": {error}') from error
        except RecursionError as error:
            raise InputError("the JSON is nested too deeply") from error
        return Document(record.text, _label(record, "id") or "", _label(record, "source"))


def _label(record: object, name: str) -> str | None:
    value = getattr(record, name, None)
    return str(value)[:MAX_ID_CHARS] if isinstance(value, str | int) else None
