# Denoising, deblurring and super-resolution.

simd_sources += files('bars.c')

operations += 'denoise'
sources += files('denoise.c')
subdir('denoise')

operations += 'deblur'
sources += files('deblur.c')
subdir('deblur')
operations += 'superres'
sources += files('superres.c')
subdir('superres')
subdir('burst')

operations += 'deinterlace'
sources += files('deinterlace.c')
subdir('deinterlace')
