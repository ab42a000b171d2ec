"""Checks a model's prose against what this turn really found and did."""
