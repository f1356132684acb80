project('calotype', 'c',
  version: '0.2.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')
fs = import('fs')

add_project_arguments(
  '-D_GNU_SOURCE',
  # No call looks at errno after a maths function, and keeping it would stop loops vectorising.
  '-fno-math-errno',
  '-ffp-contract=fast',
  cc.get_supported_arguments(
    # In gcc 12 this pass loses sums that are added into overlapping vectors.
    '-fno-predictive-commoning',
    '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', '-Wformat=2', '-Wundef',
    '-Wno-format-nonliteral', '-Wno-missing-field-initializers', '-Wno-missing-braces',
  ),
  language: 'c',
)

subdir('lib')
subdir('tools')
subdir('samples')
if get_option('tests')
  subdir('tests')
endif
