# Denoising, deblurring and super-resolution.
