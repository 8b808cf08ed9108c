"""Scripts that behave as the vendors' servers are documented to. No model runs in any of them."""

from vendors.chat import OpenAi, OpenAiReasoning, OpenAiWithoutTools
from vendors.chat_dialects import Gemini, Moonshot, OpenRouter, Vllm, Xai
from vendors.messages import Anthropic, AnthropicFixed
from vendors.responses import Responses

VENDORS = {
    "openai": OpenAi,
    "openai-reasoning": OpenAiReasoning,
    "openai-reasons-without-tools": OpenAiWithoutTools,
    "gemini": Gemini,
    "openrouter": OpenRouter,
    "moonshot": Moonshot,
    "vllm": Vllm,
    "xai": Xai,
    "openai-responses": Responses,
    "anthropic": Anthropic,
    "anthropic-fixed": AnthropicFixed,
}
# For a test that runs once under each API: a server that shows its reasoning and wants it back.
BY_API = {"chat": "moonshot", "responses": "openai-responses", "messages": "anthropic"}
