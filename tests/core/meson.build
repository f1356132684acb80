suites += [
  'core/image',
  'core/machine',
  'core/mend',
  'core/params',
  'core/pool',
  'core/random',
  'core/tiles',
]
simd_suites += [
  'core/block',
  'core/colour',
  'core/lab',
]
