"""The shipped models. `NAME.model3` does a study's work, and `NAME.py` is its face in the toolbox.

The other algorithms here are steps that only models need. `./dev generate` writes the
`.model3` files from `tools/models.py`.
"""
