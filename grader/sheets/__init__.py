"""Reads CSV files and workbooks as people save them, with their dates and ids, and writes CSV."""
