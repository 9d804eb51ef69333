"""The contract that backends meet, and how they are found."""
