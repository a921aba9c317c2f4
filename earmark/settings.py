"""Every setting, read from `EARMARK_*` environment variables."""

import os
from pathlib import Path
from typing import Any, Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import (
    Field,
    HttpUrl,
    JsonValue,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from earmark.errors import InvalidInput
from earmark.locales import Language, Timezone

DEFAULT_INSTRUCTIONS = (
    "You are a warm, attentive voice assistant. Answer in one or two short spoken sentences."
)


class Settings(BaseSettings):
    """Documented in docs/configuration.md."""

    model_config = SettingsConfigDict(env_prefix="EARMARK_", env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(8765, ge=0, le=65535)
    api_key: SecretStr | None = None
    allowed_origins: str = ""
    wyoming_port: int | None = Field(None, ge=0, le=65535)
    wyoming_host: str = "127.0.0.1"
    wyoming_user: str = "default"
    ice_servers: str = ""
    webhook_url: HttpUrl | None = None
    webhook_secret: SecretStr | None = None
    requests_per_minute: int = Field(60_000, ge=1)
    max_sockets: int = Field(256, ge=1)
    max_upload_mb: int = Field(4096, ge=1)
    max_import_mb: int = Field(512, ge=1)

    data: Path = user_data_path("earmark")
    models: Path = user_cache_path("earmark") / "models"

    database_url: SecretStr | None = None
    qdrant_url: str | None = None
    qdrant_api_key: SecretStr | None = None
    qdrant_timeout_s: int = Field(5, ge=1, le=20)

    language: Language = "en"
    timezone: Timezone = "UTC"
    emotion: bool = True
    idle_close_s: float = Field(1800, gt=0)
    retention_days: float | None = Field(None, gt=0, le=36_500)

    embedder: str = "Xenova/all-MiniLM-L6-v2"
    live_model: str = "openai/whisper-base.en"
    careful_model: str = "openai/whisper-small"
    speaker_model: str = "ge2e"
    diarization_model: str | None = None
    sound_model: str | None = None
    emotion_model: str | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    voice: str = "en_US-ljspeech-medium"
    voices: str = ""

    instructions: str = DEFAULT_INSTRUCTIONS
    llm_model: str | None = None
    llm_base_url: str | None = None
    llm_api_key: SecretStr | None = None
    llm_timeout_s: float = Field(30, gt=0)
    llm_reply_timeout_s: float = Field(7, gt=0)
    llm_extra: dict[str, JsonValue] = {}
    llm_ahead: bool = False
    llm_replies_only: bool = False
    llm_memory_tools: bool = True
    llm_audio: bool = False
    llm_voice: str | None = None
    llm_voice_format: Literal["pcm16", "wav"] = "pcm16"

    chat: bool = False
    chat_model: str = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

    alerts: bool = True
    alert_text: str | None = None
    emergency_number: str | None = None
    crisis_number: str | None = None

    context_budget: int = Field(2000, ge=200, le=100_000)
    context_editor: Literal["model", "local"] = "model"
    context_instructions: str | None = None

    @property
    def reply_timeout_s(self) -> float:
        """A time-out that was set for every request holds for replies too."""
        only_for_all = self.model_fields_set & {"llm_timeout_s", "llm_reply_timeout_s"}
        return self.llm_timeout_s if only_for_all == {"llm_timeout_s"} else self.llm_reply_timeout_s

    @field_validator("webhook_secret")
    @classmethod
    def _signs(cls, secret: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        if info.data.get("webhook_url") and not secret:
            raise ValueError("must be set with EARMARK_WEBHOOK_URL, to sign what is sent")
        return secret

    @field_validator("data", "models")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().resolve()


def revealed(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None


def load_settings(**flags: Any) -> Settings:
    """Settings from the environment, overridden by the flags that are not None."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except SettingsError as error:
        raise InvalidInput(f"EARMARK_LLM_EXTRA must be a JSON object: {error.__cause__}") from error
    except ValidationError as error:
        problems = (f"EARMARK_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise InvalidInput("; ".join(problems)) from error


def settings_for(data: str | os.PathLike[str] | None, given: Settings | None) -> Settings:
    """A program's own settings, or else the environment's, with `data` as the data folder."""
    if given is None:
        return load_settings(data=data)
    folder = given.data if data is None else Path(data).expanduser().resolve()
    return given.model_copy(update={"data": folder})
