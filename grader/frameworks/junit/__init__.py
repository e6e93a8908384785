"""JUnit suites. They run in the JVM of the code that they test; docs/isolation.md says what guards them."""
