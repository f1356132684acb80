# Each folder adds to these.
sources = []      # compiled once
simd_sources = [] # compiled for each instruction set: see core/cpu.h
operations = []   # names; each has a calo_NAME_op, and gets a tool
lib_deps = []
lib_args = []

# Takes a C name, a file and an output, and writes the C that defines the name as the file's bytes.
embed = [find_program('python3'), files('embed.py')]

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

lib_settings = {
  'include_directories': lib_includes,
  'dependencies': lib_deps,
  'gnu_symbol_visibility': 'hidden',
}

isa_libraries = []
foreach isa, flags : isa_flags
  isa_libraries += static_library('calotype-' + isa, simd_sources,
    c_args: lib_args + flags + ['-DCALO_ISA_SUFFIX="_@0@"'.format(isa)],
    kwargs: lib_settings,
  )
endforeach

libcalotype = both_libraries('calotype', sources,
  c_args: lib_args,
  link_whole: isa_libraries,
  version: meson.project_version(),
  kwargs: lib_settings,
)

# The public API alone, as any program gets it.
calotype_dep = declare_dependency(
  include_directories: public_includes,
  link_with: libcalotype.get_shared_lib(),
)

# Everything, for the tests and the samples.
calotype_internal_dep = declare_dependency(
  include_directories: lib_includes,
  link_with: libcalotype.get_static_lib(),
  compile_args: lib_args,
  dependencies: lib_deps,
)
