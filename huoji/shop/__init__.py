"""Orders, identity, refunds and tickets: the decisions that are never left to a model."""
