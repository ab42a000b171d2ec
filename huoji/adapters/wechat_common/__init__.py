"""What an Official Account, a Mini Program and WeChat Customer Service have in common. It is no channel."""
