"""The one way to ask a language model.

`model.Model` frames the prompt, keeps to the daily cap and checks the reply. A backend only carries
text to the model and back. Each backend has a module, and `registry` chooses among them.
"""
