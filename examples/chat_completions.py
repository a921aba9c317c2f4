"""Any OpenAI client gains memory by changing its base URL. Needs `earmark serve`."""

import os

from openai import OpenAI

URL = os.getenv("EARMARK_URL", "http://127.0.0.1:8765").rstrip("/")

client = OpenAI(base_url=f"{URL}/v1/users/example", api_key=os.getenv("EARMARK_API_KEY", "unused"))
for text in ("My sister lives in Lisbon.", "Where does my sister live?"):
    # Each is a chat of its own, with no history.
    messages = [{"role": "user", "content": text}]
    print(
        client.chat.completions.create(model="earmark", messages=messages)
        .choices[0]
        .message.content
    )
