"""Looking after a deployment: doctor, backup and evaluation."""
