"""The input: a document, and its forms on the text topic."""

import re
from typing import Annotated

import msgspec
import xxhash

from nearkb.schemas.errors import InputError
from nearkb.schemas.limits import MAX_ID_CHARS

_Label = Annotated[str, msgspec.Meta(max_length=MAX_ID_CHARS)]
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


class TextMessage(msgspec.Struct, omit_defaults=True):
    """The JSON form of a message on the text topic, and of a JSON Lines record."""

    text: str
    id: _Label | int | None = None
    source: _Label | None = None


_decoder = msgspec.json.Decoder(TextMessage)


def looks_like_json(text: str) -> bool:
    return _JSON_OBJECT.match(text) is not None


def decode_json_document(json: str) -> Document:
    try:
        message = _decoder.decode(json)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f'expected a JSON object with a string "text": {error}') from error
    return Document(message.text, "" if message.id is None else str(message.id), message.source)


def encode_document(document: Document) -> bytes:
    return msgspec.json.encode(TextMessage(document.text, document.id, document.source))


def decode_document(key: bytes | None, value: bytes, default_id: str) -> Document:
    """Read a message of the text topic: UTF-8 text, or a `TextMessage`."""
    try:
        text = value.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"the message is not UTF-8: {error}") from error
    document = decode_json_document(text) if looks_like_json(text) else Document(text)
    key_as_id = (key or b"").decode(errors="backslashreplace")[:MAX_ID_CHARS]
    return Document(document.text, document.id or key_as_id or default_id, document.source, key or None)
