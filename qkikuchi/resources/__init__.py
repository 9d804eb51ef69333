"""What the algorithm costs at any size: logical counts, the classical opponent, and reports."""
