from wikiwright.inference.embedding import load_embedder


class Says:
    """A model with one answer to everything, except that it sees no passing event unless told."""

    def __init__(self, text="", lean=1.0, once=-1.0):
        self.text, self.margin, self.once = text, lean, once
        self.nearness = load_embedder(None).nearness

    def write(self, prompt, /, **fields):
        return self.text

    choose = write

    def weigh(self, prompt, options, /, **fields):
        return [float(option == self.text) for option in options]

    def lean(self, prompt, /, **fields):
        return self.once if prompt == "once" else self.margin
