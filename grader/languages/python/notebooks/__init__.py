"""Jupyter notebooks as Python code: cells, magics, and the files and helpers that their code expects."""
