"""The sheets, pages and uploads that are written from a gradebook."""
