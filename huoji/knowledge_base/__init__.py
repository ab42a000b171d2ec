"""Documents become passages, and passages are searched."""
