/* calo eval: comparing methods on a data set. This file declares it; run.c has its steps. */
#include "eval.h"

#include <string.h>

#include "console.h"

#define AT(field) offsetof(eval_options, field)
#define REPEATABLE CALO_PARAM_TEXT, AT(repeatable)

static const calo_choice switches[] = {{"on", true, ""}, {"off", false, ""}, {0}};
static const calo_choice channels[] = {
    {"rgb", CALO_COMPARE_RGB, ""}, {"y", CALO_COMPARE_Y, ""}, {0}};

static const calo_param table[] = {
    {"methods", REPEATABLE, .unit = "LIST",
     .help = "the operation's own methods to run, or none; all of them if left out"},
    {"sweep", REPEATABLE, .unit = "NAME=LIST",
     .help = "run with each value of one of the operation's options, or of a {NAME} in a command"},
    {"external", REPEATABLE, .unit = "NAME=COMMAND",
     .help =
         "another program, started without a shell. It may use {in} and {out}, or {in.pfm} and "
         "{out.pfm} for floats, and {sigma}, {scale}, {pattern}, {kernel}, {times} and {threads}"},
    {"results", REPEATABLE, .unit = "NAME=FOLDER",
     .help = "score pictures that were made elsewhere; or give a pattern with {name}"},
    {"timeout", CALO_PARAM_NUMBER, AT(timeout), "600", 0, 1e6, .unit = "SECONDS",
     .help = "for one method on one picture; 0 is no limit"},
    {"repeat", CALO_PARAM_INTEGER, AT(repeat), "1", 1, 1000, .unit = "N",
     .help = "run each so many times, and keep the shortest time"},

    {"noise", REPEATABLE, .unit = "LIST", .help = "Gaussian sigmas, where white is 255"},
    {"scale", REPEATABLE, .unit = "LIST", .help = "whole factors to reduce by"},
    {"mosaic", REPEATABLE, .unit = "LIST", .help = "Bayer patterns, such as RGGB"},
    {"blur", REPEATABLE, .unit = "KERNEL", .help = "a file or a formula, as calo deblur takes it"},
    {"vignette", REPEATABLE, .unit = "K1,K2,K3", .help = "a falloff, as calo devignette takes it"},
    {"bracket", REPEATABLE, .unit = "STOPS", .help = "the exposures of a bracket, such as -2,0,2"},
    {"burst", REPEATABLE, .unit = "LIST", .help = "numbers of hand-held frames"},
    {"degrade", REPEATABLE, .unit = "NAME=LIST",
     .help = "any other option of calo degrade, such as shot-noise=500"},
    {"pairs", CALO_PARAM_TEXT, AT(pairs), .unit = "FOLDER|OLD=NEW",
     .help = "degrade nothing, but take each picture's input from a folder or a pattern, or from "
             "beside it under another name, as with _clean=_noisy"},

    {"clip", CALO_PARAM_CHOICE, AT(clips), "on", .choices = switches, .unit = "on|off",
     .help = "hold the degraded values between black and white"},
    {"quantise", CALO_PARAM_CHOICE, AT(quantises), "on", .choices = switches, .unit = "on|off",
     .help = "round the inputs and the results to the pictures' own depth"},
    {"blind", CALO_PARAM_FLAG, AT(blind),
     .help = "withhold the true sigma, kernel and exposures, so that methods must estimate them"},
    {"seed", CALO_PARAM_INTEGER, AT(seed), "0", 0, INT32_MAX - 1, .unit = "N",
     .help = "of the noise, together with each picture's name"},
    {"metrics", CALO_PARAM_TEXT, AT(metrics), .unit = "LIST",
     .help = "of calo compare, such as psnr,ms-ssim; the field's usual ones if left out"},
    {"channels", CALO_PARAM_CHOICE, AT(channels), .choices = channels, .unit = "rgb|y",
     .help = "score every colour, or luma; as is usual in the field if left out"},
    {"border", CALO_PARAM_INTEGER, AT(border), NULL, 0, 1e6, .unit = "PIXELS",
     .help = "left out of the scores on every side; likewise"},

    {"format", CALO_PARAM_CHOICE, AT(format), .choices = table_formats, .unit = "NAME",
     .help = "text, markdown, latex, csv or json; by the output's extension if left out"},
    {"per-picture", CALO_PARAM_FLAG, AT(per_picture), .help = "list each picture's scores"},
    {"save", CALO_PARAM_TEXT, AT(save), .unit = "FOLDER",
     .help = "keep the results and all their pictures"},
    {"skip-existing", CALO_PARAM_FLAG, AT(skip_existing),
     .help = "resume: do nothing if the results are there, and keep the pictures that are"},
    {"report", CALO_PARAM_TEXT, AT(report), .unit = "FILE",
     .help = "write one HTML page with tables, a plot and the pictures"},
    {"report-size", CALO_PARAM_NUMBER, AT(report_size), "50", 0.1, 500, .unit = "MB",
     .help = "roughly; pictures are cropped to fit, and never lose quality"},
    {"crops", CALO_PARAM_TEXT, AT(crops), .unit = "FILE",
     .help =
         "write a strip of zoomed crops for each picture; a FOLDER/ or {name} gives each a file"},
    {"crop", CALO_PARAM_NUMBERS, AT(crop), NULL, 0, 1e6, 4, .unit = "X,Y,W,H",
     .help = "the part to show; if left out, 64 pixels square where the methods differ most"},
    {"zoom", CALO_PARAM_INTEGER, AT(zoom), "4", 1, 32, .unit = "N", .help = "of those crops"},
    {"captions", CALO_PARAM_FLAG, AT(captions),
     .help = "write the name and the first score under each crop"},
    {0},
};

const text_list *all_values(const request *asked, const char *option)
{
    return &asked->own.repeated[calo_param_find(table, option) - table];
}

static calo_status run(const request *asked)
{
    if (asked->inputs.count == 0)
        return FAIL(CALO_BAD_USAGE, "name an operation, as in 'calo eval denoise FOLDER'");
    return strcmp(asked->inputs.items[0], "join") == 0 ? join_results(asked) : evaluate(asked);
}

static const calo_op eval = {
    .name = "eval",
    .summary = "compare methods on a data set",
    .input_label = "OPERATION FOLDER",
    .description =
        "Degrades each picture as the field's papers do, runs every method, and tabulates quality, "
        "time and memory. OPERATION is denoise, deblur, demosaic, superres, tonemap, color2gray, "
        "devignette or merge. Each FOLDER is a data set; pictures may be named instead, and with "
        "neither, rendered samples are used. Degradations combine, and each value in a list, or "
        "each repeat of an option, is a condition of its own.\n"
        "'calo eval join RESULTS...' unites JSON results, or the folders that --save made.",
    .examples =
        "# a paper's table, with a program of your own in it\n"
        "calo eval denoise kodak/ --noise 15,25,50 --external 'mine=./mine {in} {out} {sigma}' \\\n"
        "    --report report.html\n"
        "# for LaTeX, with a figure for each picture\n"
        "calo eval superres set5/ --scale 2,3,4 -o table.tex --crops 'crops/{name}.png'\n"
        "# on a cluster: this is the third of eight jobs\n"
        "calo eval demosaic kodak/ --noise 5 --shard 3/8 --save run/\n"
        "calo eval join run/ --report report.html\n",
    .arity = CALO_NONE_TO_ONE,
    .params = table,
    .params_size = sizeof(eval_options),
};

const command eval_command = {&eval, TEXT_OUTPUT_OPTIONS | INPUT_OPTIONS | GENERAL_OPTIONS, run};
