"""What the write path writes: the difference between what is stored and what now holds."""
