"""Standard questions: what buyers ask every shop, and which of a shop's passages answers each."""
