"""Size charts, buyers' measurements, and the advice that follows from both."""
