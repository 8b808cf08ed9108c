"""A request about a text that others wrote, whose answer has a given shape."""

import hashlib

from pydantic import BaseModel

from agentdebt.core.llm.reply import Json


def fence_for(text: str) -> str:
    """A line to set the text apart, which the text cannot hold itself."""
    return f"=={hashlib.sha256(text.encode()).hexdigest()[:16]}=="


def structured_request(instructions: str, text: str, shape: type[BaseModel]) -> Json:
    schema = {"name": shape.__name__.lower(), "strict": True, "schema": shape.model_json_schema()}
    return {
        "messages": [
            {"role": "system", "content": instructions},
            {"role": "user", "content": text},
        ],
        "response_format": {"type": "json_schema", "json_schema": schema},
    }
