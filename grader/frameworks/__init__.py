"""Test frameworks: listing the tests of a suite, and running one."""
