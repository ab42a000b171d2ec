"""What an owner sets: huoji.toml, the environment, and the folder that holds them."""
