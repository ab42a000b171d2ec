"""The machinery that moves messages: intake, workers and senders."""
