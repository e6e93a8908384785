"""YAML nodes that know their lines, and parsers of the values that several parts of an assignment share."""
