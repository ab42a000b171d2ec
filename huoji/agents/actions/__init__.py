"""What the bot can do. The direct path and the model's tools both come here, and code words the result."""
