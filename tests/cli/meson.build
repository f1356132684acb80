bash = find_program('bash')

cli_suites = [
  'arguments',
  'batches',
  'bursts',
  'companions',
  'demosaic',
  'editing',
  'frames',
  'geometry',
  'hdr',
  'info',
  'measuring',
  'layers',
  'output',
  'streams',
  'texts',
  'vignetting',
]
cli_suites += built_in['libraw'] ? ['raw'] : []

foreach name : cli_suites
  test('cli/' + name, bash,
    args: [files('test_' + name + '.sh'), fs.parent(calo.full_path())],
    depends: [tools, sample_renderer],
    protocol: 'tap',
    suite: 'cli',
    timeout: 300,
  )
endforeach
