"""Passes, in a folder for each stage, and the named pipelines.

Importing them gives `canonicalize` the dialects' constant folders, each of which is loaded when it is first needed.
"""

from importlib import import_module

from ..dialects.folding import register_folder

register_folder("tfl", lambda: import_module(".tfl.fold", __name__).FOLDER)
register_folder("tosa", lambda: import_module(".tosa.fold", __name__).FOLDER)
register_folder("npu", lambda: import_module(".optimize.folding", __name__).FOLDER)
