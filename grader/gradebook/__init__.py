"""A class's students, results and marks, and the folder that stores them."""
