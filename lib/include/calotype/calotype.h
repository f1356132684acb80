/* All of Calotype. Each of these headers can also be included alone. */
#ifndef CALOTYPE_CALOTYPE_H
#define CALOTYPE_CALOTYPE_H

#include <calotype/adjust.h>
#include <calotype/align.h>
#include <calotype/background.h>
#include <calotype/calibrate.h>
#include <calotype/colour.h>
#include <calotype/compare.h>
#include <calotype/context.h>
#include <calotype/deblur.h>
#include <calotype/defocus.h>
#include <calotype/degrade.h>
#include <calotype/deinterlace.h>
#include <calotype/demosaic.h>
#include <calotype/denoise.h>
#include <calotype/depth.h>
#include <calotype/develop.h>
#include <calotype/devignette.h>
#include <calotype/edit.h>
#include <calotype/file.h>
#include <calotype/geometry.h>
#include <calotype/gradient.h>
#include <calotype/history.h>
#include <calotype/hybrid.h>
#include <calotype/image.h>
#include <calotype/lens.h>
#include <calotype/mask.h>
#include <calotype/matte.h>
#include <calotype/merge.h>
#include <calotype/operation.h>
#include <calotype/quilt.h>
#include <calotype/relight.h>
#include <calotype/shadow.h>
#include <calotype/superres.h>
#include <calotype/tone.h>
#include <calotype/tonemap.h>
#include <calotype/version.h>

#endif
