"""The forms of the settings pages: their controls, their fields, and what they say of a mistake."""
