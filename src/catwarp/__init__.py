"""Category-learning experiments on people and models, from design to paper.

The public interface is the names that `__init__.pyi` lists. Editors and mypy read them there. Each is imported when it
is first used, so that the command line answers at once.
"""

import lazy_loader

__version__ = "0.3.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
