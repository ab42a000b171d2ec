"""What reaches staff outside the console: notices, alerts, the Telegram group and the staff assistant."""
