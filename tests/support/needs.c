/* What the operations need beyond their tables, and what they are exempt from. One that works with
 * no options but its required companions, and has no text or list among them, needs no row. */
#include <stdio.h>

#include "support/cases.h"

const bool has_lensfun = CALO_HAS_LENSFUN;

#define LENSFUN "--lens Canon EF-S 18-55mm f/3.5-5.6 IS II --focal-length 18 --crop-factor 1.6"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): a long use takes two lines */
static const op_needs all[] = {
    {"adjust",
     .uses = {"--exposure auto --white-balance auto --levels auto --shadows 0.5 --highlights -0.5",
              "--exposure 0.5 --temperature 4000 --levels 0.1,0.9,1.2 --contrast 0.3 --hue 20",
              "--multipliers 1.2,1,0.8 --matrix 0.9,0.1,0,0,1,0,0,0.2,0.8 --saturation 1.3",
              "--curve 0,0,0.4,0.5,1,1 --curve-red 0,0.1,1,1 --curve-green 0,0,1,0.9 "
              "--curve-blue 0,0,0.5,0.4,1,1",
              "--neutral 0,0 --lut look.cube --lut-strength 0.8", "--match --match-strength 0.8",
              "--sharpen 1 --sharpen-radius 2 --sharpen-threshold 0.01",
              "--simulate protan --severity 0.7"}},
    {"align", .uses = {"", "--keep-size"}, .changes_alpha = "it shows what a frame covers"},
    {"background",
     "rgba",
     {"--mask --colour 4080c0", "",
      "--picture 60x50 --match 0.5 --frame picture --scale 0.8 --at 0,0", "--mask --blur 4",
      "--picture --mask --blur 2"},
     .changes_alpha = "it fills what is clear"},
    {"calibrate",
     "200x150 grey board frames:4",
     {"", "--board 5x4 --model brown"},
     .choosy = "it needs a chessboard"},
    {"color2gray", .uses = {"", "--method lu --weights 0.3,0.6,0.1,0,0,0,0,0,0,0",
                            "--method gooch --alpha 10 --theta 45", "--method lu"}},
    {"deblur",
     .uses = {"--kernel", "", "--cause shake --max-shake 9 --save-kernel", "--cause softness",
              "--kernel --sigma 3 --noise-curve 0.5,0.6,0.7,0.8,1,1,1,1,1"}},
    {"defocus",
     .uses = {"--depth --blur 4", "--disparity --f-number 1 --nearest 0.2 --focus 0,0",
              "--tilt-shift --angle 20 --blur 3 --blades 6 --rotation 10"},
     .changes_alpha = "it is blurred too"},
    {"degrade",
     .uses = {"--noise 10 --shot-noise 500 --truth",
              "--bracket -1,1 --shake 1 --turn 1 --response film --motion",
              "--burst 2 --shake 1 --mosaic RGGB",
              "--distort -0.1,0.01 --vignette -0.4,0.1 --blur --linear"},
     .changes_alpha = "it is blurred too", .changes_exif = "it simulates a camera"},
    {"deinterlace", .changes_alpha = "it is interpolated too"},
    {"demosaic", "mosaic grey", {"--pattern RGGB", "--black 0.01 --input-bits 8 --size 52x39"}},
    {"denoise", .uses = {"", "--burst", "--method fast --sigma 10", "--method median --radius 2",
                         "--method fast --noise 9,9,9,7,7,7,5,5,5,3,3,3,1,1,1 "
                         "--noise-curve 0.5,0.6,0.7,0.8,1,1,1,1,1"}},
    {"develop",
     "sensor grey",
     {"", "--method fast --look linear --white-balance auto",
      "--method fast --multipliers 2,1,1.5 --look none"},
     .changes_alpha = "a fourth channel is a colour",
     .spreads = "integers hold no wild sample"},
    {"devignette",
     .uses = {"", "--method flat --flat flat --smooth 2", "--method estimate",
              "--method coeffs --coeffs -0.4,0.1", "--method profile --profile lens.json",
              "--method lensfun " LENSFUN " --f-number 3.5"}},
    {"fuse", .uses = {"--ghost-map", "--method focus", "--align off --deghost off"}},
    {"hybrid",
     .uses = {"--near --preview --spectrum",
              "--near 40x40 --points-far 0,0,1,1 --points-near 9,9,10,10"},
     .changes_alpha = "it is blurred too"},
    {"mask", .uses = {"--shape circle:50%,50%,30% - rect:0,0,50%,50% --feather 1",
                      "--shape like:0,0 + brightness:60,100 --grow 2", "--mask --invert",
                      "frames:0 --size 52x39 --shape path:M5,5 C50,0 50,40 9,30 Z"}},
    {"matte",
     .uses = {"--mask --band 3 --save-trimap", "--trimap", "--scribbles disc",
              "--key auto --spill 0.8", "--trimap --emit alpha"},
     .changes_alpha = "it finds it"},
    {"merge", .uses = {"--ghost-map --save-response", "--times 1,2,4",
                       "--response response.txt --align off"}},
    {"poisson",
     .uses = {"--method normal --source --mask --at 0,0", "--method mixed --source --mask",
              "--method monochrome --source 20x20 --mask 20x20", "--method fill --mask",
              "--method flatten --mask --threshold 20 --sigma 1 --shading 5",
              "--method illumination --mask --alpha 0.2 --beta 0.2",
              "--method colour --mask --gains 1.5,0.5,0.5", "--method tile"},
     .changes_alpha = "fill and tile treat it as a colour"},
    {"quilt", .uses = {"", "--tileable --overlap 0.2", "--target --likeness 1 --passes 2"},
     .changes_alpha = "it moves with its pixels",
     .chaotic = "each block is the best match to the last", .spreads = "likewise"},
    {"relight",
     .uses = {"--depth", "--normals rgb dome --green up --ambient-colour ffe0c0",
              "--disparity --lights spot colour=ffd9a0; point at=0,0; directional from=10,5",
              "--depth --fog exponential --fog-colour c0d0e0 --fog-amount 0.5 --fog-start 0.1"}},
    {"resize", .uses = {"--scale 0.4", "--scale 1.5", "--width 31 --height 47 --fit cover"},
     .changes_alpha = "it moves with its pixels"},
    {"shadow", .uses = {"", "--mask", "--mask --soften 3"}},
    {"superres", .uses = {"", "--burst --blur 0.3"}},
    {"undistort",
     .uses = {"--coeffs -0.1,0.02 --ca 1.002,0.998", "--profile lens.json --vignetting",
              "--model fisheye --coeffs 0.03 --camera 400,400,20,20", "--ca auto --model none",
              LENSFUN},
     .changes_alpha = "it moves with its pixels"},
    {"vignetting", .uses = {"", "--profile lens.json"}},
    {"warp",
     .uses = {"--rotate 10", "--upright", "--pitch 10 --roll 3 --focal 30 --aspect 1.5",
              "--crop 0,0,40,30 --flip h --scale 1.2,0.3 --shear 5,2 --background 10,20,30",
              "--perspective 2,3,48,1,50,37,1,33 --size 40,30",
              "--matrix 1,0.1,2,-0.1,1,3,0.001,0,1", "--rotate 90"},
     .changes_alpha = "it moves with its pixels"},
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

op_needs needs_of(const calo_op *op)
{
    op_needs needs = {op->name};
    for (int i = 0; i < CALO_COUNT(all); i++)
        if (strcmp(all[i].name, op->name) == 0)
            needs = all[i];
    needs.inputs = needs.inputs ? needs.inputs : "";
    needs.uses[0] = needs.uses[0] ? needs.uses[0] : "";
    return needs;
}

static void add_use(op_uses *uses, const calo_op *op, const char *options, const char *more)
{
    if (!has_lensfun && strstr(options, LENSFUN))
        return;
    ck_assert_int_lt(uses->count, CASE_MOST_USES);
    char *use = uses->options[uses->count++];
    snprintf(use, sizeof uses->options[0], "%s%s", options, more);
    for (const calo_param *param = op->params; param->name; param++)
        if (param->required && !strstr(use, param->name))
            calo_append(use, sizeof uses->options[0], " --%s", param->name);
}

static bool is_used(const op_needs *needs, const char *option)
{
    for (const char *const *use = needs->uses; *use; use++)
        if (strstr(*use, option + 1))
            return true;
    return false;
}

op_uses uses_of(const calo_op *op)
{
    const op_needs needs = needs_of(op);
    op_uses uses = {0};
    for (const char *const *use = needs.uses; *use; use++)
        add_use(&uses, op, *use, "");
    const calo_param *method = calo_param_find(op->params, "method");
    if (!method)
        return uses;
    CALO_SCOPED void *defaults = calo_alloc(ctx, 1, op->params_size);
    calo_params_init(op->params, defaults);
    for (const calo_choice *choice = method->choices; choice->name; choice++) {
        char option[64];
        snprintf(option, sizeof option, " --method %s", choice->name);
        if (choice->help && choice->name != calo_param_choice(method, defaults) &&
            !is_used(&needs, option))
            add_use(&uses, op, needs.uses[0], option);
    }
    return uses;
}
