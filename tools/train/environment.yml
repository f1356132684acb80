# What training needs, and the linters for all the project's Python.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytorch-cpu=2.13
  - numpy
  - pillow
  - mypy
  - ruff
