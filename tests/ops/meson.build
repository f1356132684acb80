suites += [
  'ops/align',
  'ops/calibrate',
  'ops/group',
  'ops/lens_model',
  'ops/stack',
  'ops/vignetting',
]
simd_suites += [
  'ops/adjust',
  'ops/blind',
  'ops/bm3d',
  'ops/background',
  'ops/board',
  'ops/burst',
  'ops/color2gray',
  'ops/compare',
  'ops/cube',
  'ops/defocus',
  'ops/degrade',
  'ops/deinterlace',
  'ops/deblur',
  'ops/demosaic',
  'ops/denoise',
  'ops/devignette',
  'ops/fuse',
  'ops/hybrid',
  'ops/learned',
  'ops/mask',
  'ops/matte',
  'ops/merge',
  'ops/noise',
  'ops/nonlocal',
  'ops/poisson',
  'ops/quilt',
  'ops/relight',
  'ops/resize',
  'ops/shadow',
  'ops/superres',
  'ops/tonemap',
  'ops/undistort',
  'ops/upright',
  'ops/warp',
]
if lensfun.found()
  suites += 'ops/lens_database'
  test_dep = declare_dependency(dependencies: [test_dep, lensfun]) # to compare with its modifier
endif
simd_suites += built_in['libraw'] ? ['ops/develop'] : []
