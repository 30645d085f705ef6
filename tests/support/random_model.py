"""An embedding model that costs nothing, and gives each text a random vector of its own."""

from zlib import crc32

import numpy as np

from workstead.text.ranking import unit

DIMENSIONS = 384


class RandomModel:
    def embed(self, texts, *, wait=False):
        seeded = (np.random.default_rng(crc32(text.encode())) for text in texts)
        return unit(np.array([one.standard_normal(DIMENSIONS, np.float32) for one in seeded]))

    def embed_query(self, query):
        return self.embed([query])[0]
