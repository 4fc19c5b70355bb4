"""Build the manual with ``sphinx-build -W docs docs/_build``."""

import mtcontrol

project = "mtcontrol"
author = "The mtcontrol developers"
project_copyright = "2026, the mtcontrol developers"
release = mtcontrol.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx.ext.viewcode"]
exclude_patterns = ["_build"]
myst_heading_anchors = 3

autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_google_docstring = False
napoleon_use_ivar = True
