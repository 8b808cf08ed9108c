"""Building a request about untrusted text, whose answer must fit a JSON schema."""

import hashlib

from pydantic import BaseModel

from agentdebt.core.llm.reply import Json


def fence_for(text: str) -> str:
    """Return a line that sets a text apart. It is the text's hash, so the text cannot hold it."""
    return f"=={hashlib.sha256(text.encode()).hexdigest()[:16]}=="


def structured_request(instructions: str, text: str, shape: type[BaseModel]) -> Json:
    """Return a chat request whose answer must fit `shape`.

    The names and docstrings of `shape` and its parts are sent too, and so are in the ledger's key.
    Changing one makes every user pay again.
    """
    schema = {"name": shape.__name__.lower(), "strict": True, "schema": shape.model_json_schema()}
    return {
        "messages": [
            {"role": "system", "content": instructions},
            {"role": "user", "content": text},
        ],
        "response_format": {"type": "json_schema", "json_schema": schema},
    }
