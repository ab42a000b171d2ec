"""Customers talk to three `huoji serve` processes while things break. See docs/measurements.md."""
