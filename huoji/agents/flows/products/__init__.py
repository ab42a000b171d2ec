"""Talk before a sale. `look_up` is the flow, and each of the other modules answers one kind of question."""
