"""Chat and transcription models behind OpenAI-compatible endpoints.

Importing this is cheap: LangChain and aiohttp load when a client is built.
"""

from huoji.agents.models.endpoint import PRESETS, Endpoint, ModelUnavailable
from huoji.agents.models.pool import Models
from huoji.agents.models.transcriber import Transcriber
from huoji.agents.models.usage import Usage, metering

__all__ = ["PRESETS", "Endpoint", "ModelUnavailable", "Models", "Transcriber", "Usage", "metering"]
