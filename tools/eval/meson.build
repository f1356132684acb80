# The report's files, each of which becomes an array such as report_page_html.
eval_sources = []
foreach file : [
  'data.js',
  'main.js',
  'page.html',
  'plot.js',
  'style.css',
  'tables.js',
  'viewer.js',
]
  name = 'report_' + file.underscorify()
  eval_sources += custom_target(name,
    input: 'report' / file,
    output: name + '.c',
    command: [embed, name, '@INPUT@', '@OUTPUT@'],
  )
endforeach

eval_sources += files(
  'archive.c',
  'bindings.c',
  'contestants.c',
  'dataset.c',
  'eval.c',
  'exercise.c',
  'gallery.c',
  'join.c',
  'launcher.c',
  'lettering.c',
  'outputs.c',
  'pictures.c',
  'protocol.c',
  'rehearsal.c',
  'report.c',
  'results.c',
  'run.c',
  'strips.c',
  'summary.c',
  'template.c',
  'trial.c',
  'views.c',
)
