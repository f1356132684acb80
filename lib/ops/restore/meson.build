# Denoising, deblurring and super-resolution.

operations += 'denoise'
sources += files('denoise.c')
subdir('denoise')
