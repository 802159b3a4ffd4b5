"""Saccadia makes a pan-tilt camera decide where to look.

Importing the package registers its Gymnasium ids. Everything else loads when it is first used, so
that the command line starts at once.
"""

import lazy_loader
import wrapt

from saccadia.ids import register

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# Gymnasium takes longer to import than all of `--help` may, so this waits until someone wants it.
wrapt.register_post_import_hook(register, "gymnasium")
