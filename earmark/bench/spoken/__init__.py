"""Whether what people say aloud is heard, waited for and answered."""
