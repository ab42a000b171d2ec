"""`huoji doctor`: what is wrong with a shop's set-up, and what to change."""
