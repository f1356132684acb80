bash = find_program('bash')

cli_suites = [
  'arguments',
  'batches',
  'bursts',
  'companions',
  'completion',
  'demosaic',
  'depth',
  'editing',
  'eval',
  'faults',
  'frames',
  'geometry',
  'hdr',
  'info',
  'kernels',
  'measuring',
  'layers',
  'names',
  'output',
  'run',
  'shards',
  'streams',
  'texts',
  'vignetting',
]
cli_suites += built_in['libraw'] ? ['raw'] : []

foreach name : cli_suites
  test('cli/' + name, bash,
    args: [files('test_' + name + '.sh'), fs.parent(calo.full_path())],
    depends: [tools, sample_renderer, faulty_calo],
    protocol: 'tap',
    suite: 'cli',
    timeout: 300,
  )
endforeach

# The system's Python comes first, since that is the one that has the system's Selenium.
test('cli/report', find_program('/usr/bin/python3', 'python3'),
  args: [files('test_report.py'), fs.parent(calo.full_path())],
  depends: tools,
  protocol: 'tap',
  suite: 'cli',
  timeout: 300,
)
