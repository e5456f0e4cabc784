"""The `llm` engine, which asks a language model for each move through the chat completions API."""
