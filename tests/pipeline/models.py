"""Scripted models with the faults that real ones have."""

from tests.scripted_model import ScriptedModel

__all__ = ["ScriptedModel", "Unruly"]


class Unruly(ScriptedModel):
    def __init__(self, name=None):
        super().__init__(name)
        faithful = self.rules["claim"]

        def claim(text):
            if "Runaway" in text:
                return "again and " * 500
            if "Refused" in text:
                return "I'm sorry, but I can't help with that."
            return faithful(text).replace("Lamp.", "Lamp from 1921.")

        self.rules["claim"] = claim
        self.rules["heading"] = lambda text: "../../outside"
