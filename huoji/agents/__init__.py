"""One turn of a conversation: what the customer meant, and what to say and do about it."""
