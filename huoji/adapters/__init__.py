"""One folder a channel: platform payloads in, `Incoming` out, and `Reply` the other way."""
