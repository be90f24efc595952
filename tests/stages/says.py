from wikiwright.inference.embedding import load_embedder


class Says:
    """A model with one answer to everything."""

    def __init__(self, text="", lean=1.0):
        self.text, self.margin = text, lean
        self.nearness = load_embedder(None).nearness

    def write(self, prompt, /, **fields):
        return self.text

    choose = write

    def lean(self, prompt, /, **fields):
        return self.margin
