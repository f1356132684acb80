sources += files(
  'companions.c',
  'conform.c',
  'input.c',
  'kernel.c',
  'load.c',
  'mask.c',
  'output.c',
  'raw.c',
  'save.c',
)
