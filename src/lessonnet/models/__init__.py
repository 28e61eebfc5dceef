"""Asking a language model, through a command or an OpenAI-compatible server."""
