tool_deps = [
  calotype_dep,
  dependency('jansson'),
  dependency('threads'),
  cc.find_library('m', required: false),
]

subdir('eval')

frame = static_library('frame',
  eval_sources,
  files(
    'attempt.c',
    'batch.c',
    'brackets.c',
    'budget.c',
    'chain.c',
    'claims.c',
    'command.c',
    'common.c',
    'compare/compare.c',
    'compare/pairs.c',
    'compare/report.c',
    'complete.c',
    'console.c',
    'escape.c',
    'folders.c',
    'help.c',
    'info.c',
    'inputs.c',
    'job.c',
    'log.c',
    'names.c',
    'operate.c',
    'options.c',
    'passage.c',
    'plan.c',
    'run/clause.c',
    'run/recipe.c',
    'run/run.c',
    'saving.c',
    'shard.c',
    'signals.c',
    'step.c',
    'stream.c',
    'support.c',
    'table.c',
  ),
  include_directories: include_directories('.'),
  dependencies: tool_deps,
)

calo = executable('calo', 'calo.c',
  link_with: frame,
  dependencies: tool_deps,
  install: true,
  install_rpath: library_from_programs,
)

programs = []
tools = [calo]
foreach name : operations + ['compare', 'eval', 'info', 'run']
  program = 'calo-' + name
  programs += program
  tools += custom_target(
    output: program,
    command: ['ln', '-sf', 'calo', '@OUTPUT@'],
    depends: calo,
    build_by_default: true,
  )
  install_symlink(program, pointing_to: 'calo', install_dir: get_option('bindir'))
endforeach

subdir('completion')
subdir('man')
