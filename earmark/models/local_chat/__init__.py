"""The embedded chat model, on CTranslate2."""
