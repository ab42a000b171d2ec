"""One file a task. `registry` lists them."""
