"""Writes the SavedModel of a Keras model with two inputs and a loop, without its weights, as the tests open it.

Usage: python scripts/generate/keras_export.py tests/programs/keras.pb.gz
"""

import gzip
import sys
import tempfile
from pathlib import Path

import keras


def main() -> None:
    picture, words = keras.Input((8, 8, 3), name="picture"), keras.Input((5,), dtype="int32", name="words")
    seen = keras.layers.Flatten(name="flat")(keras.layers.Conv2D(4, 3, activation="relu", name="conv")(picture))
    read = keras.layers.GRU(8, name="gru")(keras.layers.Embedding(1000, 16, name="embed")(words))
    joined = keras.layers.Dense(8, activation="tanh", name="mix")(keras.layers.Concatenate(name="join")([seen, read]))
    model = keras.Model({"picture": picture, "words": words}, {"verdict": keras.layers.Dense(2, name="head")(joined)})
    with tempfile.TemporaryDirectory() as folder:
        model.export(folder, verbose=False)
        Path(sys.argv[1]).write_bytes(gzip.compress((Path(folder) / "saved_model.pb").read_bytes(), mtime=0))


if __name__ == "__main__":
    main()
