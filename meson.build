project('calotype', 'c',
  version: '0.3.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 0.63',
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
if meson.is_subproject()
  subdir_done()
endif

# Outside /usr the loader may not know the library's folder. Being relative, this survives a move.
library_from_programs = ''
if get_option('prefix') != '/usr'
  library_from_programs = '$ORIGIN'
  foreach folder : get_option('bindir').split('/')
    library_from_programs += '/..'
  endforeach
  library_from_programs = library_from_programs / get_option('libdir')
endif

subdir('tools')
subdir('samples')

documents = get_option('datadir') / 'doc/calotype'
install_data('CHANGELOG.md', 'LICENSE', 'README.md', install_dir: documents)
foreach folder : ['samples', 'tests/fuzz'] # the manual links to these
  install_data(folder / 'README.md', install_dir: documents / folder)
endforeach
install_subdir('docs', install_dir: documents)
install_subdir('examples', install_dir: documents, exclude_directories: ['build', 'subprojects'])

# All that is installed, without the tests.
alias_target('product', tools, sample_renderer, man_pages, libcalotype_static, modules)

if get_option('tests')
  subdir('tests')
endif
