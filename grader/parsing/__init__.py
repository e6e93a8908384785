"""The parts from which the readers of an assignment's YAML are made: nodes with their lines, and typed values."""
