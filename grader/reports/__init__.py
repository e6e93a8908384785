"""`Result` → terminal, JSON, JUnit and the rest."""
