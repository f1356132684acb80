# Each folder adds to these.
sources = []      # compiled once
simd_sources = [] # compiled for each instruction set: see core/cpu.h
operations = []   # names; each has a calo_NAME_op, and gets a tool
lib_deps = []
# What depends on the optional features stands apart, so that changing one rebuilds nothing else.
optional_sources = []
optional_deps = []
not_linked = [] # names of the dependencies that give only their headers
modules = []

# Takes a C name, a file and an output, and writes the C that defines the name as the file's bytes.
embed = [find_program('python3'), files('embed.py')]

subdir('include/calotype')
subdir('core')
subdir('math')
subdir('models')
subdir('ops')
subdir('io')
subdir('file')

public_includes = include_directories('include')
lib_includes = [public_includes, include_directories('.')]

isa_flags = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  isa_flags += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mfma',
               '-mprefer-vector-width=512'],
  }
endif

lib_settings = {'include_directories': lib_includes, 'gnu_symbol_visibility': 'hidden', 'pic': true}

parts = [
  static_library('calotype-optional', optional_sources,
    dependencies: lib_deps + optional_deps,
    kwargs: lib_settings,
  ),
]
foreach isa, flags : isa_flags
  parts += static_library('calotype-' + isa, simd_sources,
    c_args: flags + ['-DCALO_ISA_SUFFIX="_@0@"'.format(isa)],
    dependencies: lib_deps,
    kwargs: lib_settings,
  )
endforeach

whole = static_library('calotype-whole', sources,
  link_whole: parts,
  dependencies: lib_deps,
  kwargs: lib_settings,
)

# Programs allocate the public structs, which grow with each minor version before 1.0.
libcalotype = shared_library('calotype',
  link_whole: whole,
  dependencies: lib_deps + optional_deps,
  version: meson.project_version(),
  soversion: version[0] == '0' ? '0.' + version[1] : version[0],
  install: true,
)

# In an archive, every function that one file calls in another could clash with a program's own.
# Once the files are linked into one object, all but the public ones can be made local.
joined = custom_target(
  input: whole,
  output: 'joined.o',
  command: [cc.cmd_array(), '-r', '-nostdlib', '-Wl,--whole-archive', '@INPUT@', '-o', '@OUTPUT@'],
)
sealed = custom_target(
  input: joined,
  output: 'calotype.o',
  command: [find_program('objcopy'), '--localize-hidden', '@INPUT@', '@OUTPUT@'],
)
libcalotype_static = static_library('calotype', sealed, install: true)

linked = []
foreach library : lib_deps + optional_deps
  if library.type_name() != 'pkgconfig' or library.name() not in not_linked
    linked += library
  endif
endforeach
import('pkgconfig').generate(
  name: 'Calotype',
  filebase: 'calotype',
  description: 'Computational photography',
  libraries: '-L${libdir} -lcalotype',
  libraries_private: linked,
)

# The public API alone, as any program gets it.
calotype_dep = declare_dependency(include_directories: public_includes, link_with: libcalotype)
meson.override_dependency('calotype', calotype_dep, static: false)
meson.override_dependency('calotype',
  declare_dependency(
    include_directories: public_includes,
    link_with: libcalotype_static,
    dependencies: linked,
  ),
  static: true,
)

# Everything, for the tests and the samples.
calotype_internal_dep = declare_dependency(
  include_directories: lib_includes,
  link_with: whole,
  dependencies: lib_deps + optional_deps,
)
