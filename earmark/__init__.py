"""Earmark: a self-hosted real-time voice server with long-term memory."""

import os

# Dependencies read these when they load. Every process, a child or a program that uses the
# library, imports this package before Earmark imports any of them.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
