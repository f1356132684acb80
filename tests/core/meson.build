suites += [
  'core/image',
  'core/mend',
  'core/params',
  'core/random',
  'core/tiles',
]
# qemu-user can neither fork a process that has threads, nor limit its address space.
suites += meson.is_cross_build() ? [] : ['core/machine', 'core/pool']
simd_suites += [
  'core/block',
  'core/colour',
  'core/lab',
]
