"""The checks that every backend shares."""
