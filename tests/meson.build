support = static_library('test-support',
  files(
    'support/bracket.c',
    'support/cases.c',
    'support/described.c',
    'support/main.c',
    'support/measures.c',
    'support/needs.c',
    'support/options.c',
    'support/parts.c',
    'support/pictures.c',
    'support/terrain.c',
  ),
  c_args: '-DCALO_HAS_LENSFUN=@0@'.format(lensfun.found().to_int()),
  dependencies: [calotype_internal_dep, scene_dep, dependency('check')],
)
# gcc 12 for Arm crashes when it vectorises some of the loops that find a worst error.
is_gcc_for_arm = cc.get_id() == 'gcc' and host_machine.cpu_family() == 'aarch64'
test_dep = declare_dependency(
  compile_args: is_gcc_for_arm ? '-fno-tree-vectorize' : [],
  link_with: support,
  include_directories: include_directories('.'),
  dependencies: [calotype_internal_dep, dependency('check')],
)

# Each folder adds the names of its suites: 'core/text' is built from core/test_text.c.
suites = []      # run once
simd_suites = [] # run at each instruction set, or at the best below it that the processor has

subdir('api')
subdir('core')
subdir('io')
subdir('file')
subdir('math')
subdir('ops')
subdir('properties')
subdir('samples')
subdir('faults')

foreach name : suites + simd_suites
  source = fs.parent(name) / 'test_' + fs.name(name) + '.c'
  program = executable(name.underscorify(), source, dependencies: [test_dep, scene_dep])
  settings = {'protocol': 'tap', 'timeout': 300, 'suite': name.split('/')[0]}
  if name in simd_suites
    foreach isa : isa_flags.keys()
      test(name + ' on ' + isa, program, env: {'CALO_CPU': isa}, kwargs: settings)
    endforeach
  else
    test(name, program, kwargs: settings)
  endif
endforeach

# The faults are injected by the linker, so the product has no hook for them. These programs too are
# built here, where they find the library's modules.
foreach name : ['files', 'operations']
  test('faults/' + name,
    executable('faults_' + name, 'faults/test_' + name + '.c', 'faults/starve.c',
      link_args: '-Wl,--wrap=posix_memalign',
      dependencies: [test_dep, scene_dep],
    ),
    protocol: 'tap', timeout: 300, suite: 'faults',
  )
endforeach
wrapped = ['posix_memalign', 'malloc', 'calloc', 'realloc', 'reallocarray', 'strdup', 'vasprintf',
           'writev', 'open64']
faulty_calo = executable('faulty-calo', 'faults/inject.c',
  objects: [calo.extract_all_objects(recursive: false), frame.extract_all_objects(recursive: false)],
  link_args: '-Wl,--wrap=' + ',--wrap='.join(wrapped),
  dependencies: [calotype_internal_dep, dependency('jansson')],
)

subdir('cli')
subdir('bench')
subdir('docs')
if get_option('fuzz')
  subdir('fuzz')
  # Built here, beside the suites, where they find the library's modules.
  fuzzers = built_in['openexr'] ? [exr_module] : []
  foreach name, target : fuzz_targets
    fuzzers += executable('fuzz-' + name, 'fuzz' / target[0],
      name in text_fuzz_targets ? number_mutator : [],
      c_args: '-DSUBJECT="@0@"'.format(target[1]),
      link_args: ['-fsanitize=fuzzer', '-fsanitize-link-c++-runtime'],
      dependencies: calotype_internal_dep,
    )
  endforeach
  foreach name : tool_fuzz_targets
    fuzzers += executable('fuzz-' + name, 'fuzz/fuzz_' + name + '.c', number_mutator,
      include_directories: include_directories('../tools'),
      link_args: ['-fsanitize=fuzzer', '-fsanitize-link-c++-runtime'],
      link_with: frame,
      dependencies: tool_deps,
    )
  endforeach
  alias_target('fuzzers', fuzzers)
endif
