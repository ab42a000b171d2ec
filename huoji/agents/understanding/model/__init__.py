"""Understanding by a chat model: its prompt, its tools, and the check on what it writes."""
