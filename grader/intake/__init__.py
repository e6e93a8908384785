"""Turns a class's download and roster into students, each with the attempts that may count for them."""
