#include "ops/lens/database_match.h"

#include <math.h>
#include <string.h>

#include "core/text.h"

enum {
    MOST_WORDS = 32,
    LONGEST_WORD = 16,
    SHORTLIST = 6,
};

/* Names as words: "EF-S18-55mm F4.0" is ef, s, 18, 55, 4. */

typedef struct words {
    int count;
    char word[MOST_WORDS][LONGEST_WORD];
} words;

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static bool is_number(const char *word)
{
    return word[0] >= '0' && word[0] <= '9';
}

/* The length of the number at `text`, and through `kept` that without its trailing zeros. */
static int scan_number(const char *text, int *kept)
{
    const int whole = (int)strspn(text, DIGITS);
    int length = whole;
    if ((text[whole] == '.' || text[whole] == ',') && is_number(text + whole + 1))
        length += 1 + (int)strspn(text + whole + 1, DIGITS);
    for (*kept = length; *kept > whole && strchr("0.,", text[*kept - 1]);)
        --*kept;
    return length;
}

static void add_words(words *all, const char *text)
{
    while (text && *(text += strcspn(text, DIGITS LETTERS)) && all->count < MOST_WORDS) {
        int length = (int)strspn(text, LETTERS), kept = length;
        if (length == 0)
            length = scan_number(text, &kept);
        char *word = all->word[all->count];
        memset(word, 0, LONGEST_WORD);
        for (int i = 0; i < kept && i < LONGEST_WORD - 1; i++)
            word[i] = (char)(text[i] == ',' ? '.' : text[i] | ' '); /* ASCII's lower case */
        all->count++;
        text += length;
    }
}

static words words_of(const char *text)
{
    words all = {0};
    add_words(&all, text);
    return all;
}

static bool has_word(const words *all, const char *word)
{
    for (int i = 0; i < all->count; i++)
        if (strcmp(all->word[i], word) == 0)
            return true;
    return false;
}

static words without(words all, const words *unwanted)
{
    words rest = {0};
    for (int i = 0; i < all.count; i++)
        if (!has_word(unwanted, all.word[i]))
            memcpy(rest.word[rest.count++], all.word[i], LONGEST_WORD);
    return rest;
}

/* Without the units, which each writer spells in another way. */
static words lens_words(const char *name)
{
    static const words units = {3, {"mm", "f", "mmf"}};
    return without(words_of(name), &units);
}

static int count_numbers(const words *all)
{
    int count = 0;
    for (int i = 0; i < all->count; i++)
        count += is_number(all->word[i]);
    return count;
}

static bool same_maker(const char *a, const char *b)
{
    const words first = words_of(a), second = words_of(b);
    return first.count > 0 && second.count > 0 && strcmp(first.word[0], second.word[0]) == 0;
}

/* Cameras. Some writers repeat the maker in the model, and others don't. */

const lfCamera *calo_match_camera(const calo_catalogue *catalogue, const calo_shot *shot)
{
    const words maker = words_of(shot->make), model = without(words_of(shot->model), &maker);
    for (const lfCamera *const *camera = catalogue->cameras; *camera; camera++) {
        if (!same_maker((*camera)->Maker, shot->make))
            continue;
        const words other = without(words_of((*camera)->Model), &maker);
        if (memcmp(&model, &other, sizeof model) == 0)
            return *camera;
    }
    return NULL;
}

/* Lenses. */

unsigned calo_measured_faults(const lfLens *lens)
{
    return (lens->CalibDistortion && *lens->CalibDistortion ? CALO_DISTORTION : 0) |
           (lens->CalibTCA && *lens->CalibTCA ? CALO_FRINGES : 0) |
           (lens->CalibVignetting && *lens->CalibVignetting ? CALO_VIGNETTING : 0);
}

calo_distortion calo_distortion_from_lensfun(const lfLensCalibDistortion *measured)
{
    const float *terms = measured->Terms;
    if (measured->Model == LF_DIST_MODEL_POLY5)
        return (calo_distortion){CALO_LENS_BROWN, {terms[0], terms[1]}};
    if (measured->Model == LF_DIST_MODEL_POLY3)
        return (calo_distortion){CALO_LENS_PTLENS, {0, terms[0]}};
    return (calo_distortion){CALO_LENS_PTLENS, {terms[0], terms[1], terms[2]}};
}

static bool is_listed(char *const *names, const char *name)
{
    for (; names && *names; names++)
        if (strcmp(*names, name) == 0)
            return true;
    return false;
}

/* Lensfun gives each camera whose lens is built in a mount in lower case. */
static bool has_fixed_lens(const lfCamera *camera)
{
    return camera && camera->Mount[0] >= 'a' && camera->Mount[0] <= 'z';
}

typedef enum mounting {
    FOREIGN,
    ADAPTED,
    NATIVE,
} mounting;

static mounting mounting_of(const calo_catalogue *catalogue, const lfCamera *camera,
                            const lfLens *lens)
{
    if (!camera || is_listed(lens->Mounts, camera->Mount))
        return NATIVE;
    for (const lfMount *const *mount = catalogue->mounts; *mount; mount++)
        if (strcmp((*mount)->Name, camera->Mount) == 0)
            for (char **own = lens->Mounts; own && *own; own++)
                if (is_listed((*mount)->Compat, *own))
                    return ADAPTED;
    return FOREIGN;
}

/* EXIF rounds focal lengths to a millimetre. */
static bool reaches(const lfLens *lens, double focal_length)
{
    return focal_length == 0 || lens->MinFocal == 0 ||
           (focal_length > lens->MinFocal * 0.95 - 0.5 &&
            focal_length < lens->MaxFocal * 1.05 + 0.5);
}

static bool has_number(const words *name, float number)
{
    char text[LONGEST_WORD] = "";
    calo_append(text, sizeof text, "%g", number);
    return has_word(name, text);
}

/* Whether a name leaves out none of the entry's focal lengths, nor the far end of its apertures. */
static bool has_same_ranges(const words *name, const words *own, const lfLens *lens)
{
    if (count_numbers(name) == 0)
        return true;
    for (int i = 0; i + 1 < own->count; i++)
        if (strchr(own->word[i], '.') && has_word(name, own->word[i]) &&
            is_number(own->word[i + 1]) && !has_word(name, own->word[i + 1]))
            return false;
    return (has_number(name, lens->MinFocal) || !has_number(own, lens->MinFocal)) &&
           (has_number(name, lens->MaxFocal) || !has_number(own, lens->MaxFocal));
}

typedef struct candidate {
    const lfLens *lens;
    bool fits;  /* it may be the lens that is meant */
    bool exact; /* its name has the same words, but perhaps for the maker's */
    double score;
} candidate;

/* A name fits if it says less than the entry's, as many cameras give only the numbers, or if it
 * says all that the entry's does and more. Where each has words of its own, they are two lenses. */
static candidate compare_names(const words *asked, const lfLens *lens)
{
    const words maker = words_of(lens->Maker), own = without(lens_words(lens->Model), &maker);
    const words name = without(*asked, &maker);
    const words unexplained = without(name, &own), unsaid = without(own, &name);
    const bool same_range = has_same_ranges(&name, &own, lens);
    /* A lone letter stands for a word, as "[A]" does for "Art". */
    const bool all_said = unsaid.count == 0 || (unsaid.count == 1 && !unsaid.word[0][1] &&
                                                !is_number(unsaid.word[0]) && own.count > 4);
    const bool says_more = all_said && count_numbers(&own) > 0 && own.count > 2;
    const int shared = asked->count - unexplained.count;
    const int shared_numbers = count_numbers(&name) - count_numbers(&unexplained);
    /* To bare numbers, an entry with a short name is no closer than one with a long name. */
    const double brevity = name.count - count_numbers(&name) > 1 ? -0.05 * unsaid.count : 0;
    return (candidate){
        .lens = lens,
        .fits = name.count > 0 && same_range && (unexplained.count == 0 || says_more),
        .exact = name.count > 0 && unexplained.count == 0 && unsaid.count == 0,
        .score = shared + shared_numbers + same_range + brevity,
    };
}

/* Lensfun lists a built-in lens alone, and with each converter that screws onto it. */
static candidate compare_built_in(const lfLens *lens)
{
    const words own = words_of(lens->Model);
    const bool bare = has_word(&own, "standard") || !has_word(&own, "with");
    return (candidate){lens, true, bare, has_word(&own, "standard") + bare - 0.05 * own.count};
}

static candidate judge(const calo_catalogue *catalogue, const calo_wanted_lens *wanted,
                       const words *asked, const lfLens *lens)
{
    const mounting mount = mounting_of(catalogue, wanted->camera, lens);
    if (has_fixed_lens(wanted->camera) && !wanted->typed)
        return mount == NATIVE ? compare_built_in(lens) : (candidate){0};
    candidate c = compare_names(asked, lens);
    if (!wanted->typed && !c.exact)
        c.fits &= mount != FOREIGN && reaches(lens, wanted->focal_length);
    const bool own_brand = wanted->camera && same_maker(lens->Maker, wanted->camera->Maker);
    const bool useful = (calo_measured_faults(lens) & wanted->faults) == wanted->faults;
    c.score += 0.4 * mount + 0.3 * own_brand + 0.02 * useful;
    return c;
}

/* The best candidates so far, best first, with each name once. */
typedef struct shortlist {
    int count;
    candidate best[SHORTLIST + 1];
} shortlist;

static double rank(candidate c)
{
    return c.score + (c.fits ? 100 + 100 * c.exact : 0);
}

static void offer(shortlist *list, candidate c)
{
    int at = 0;
    while (at < list->count && strcmp(list->best[at].lens->Model, c.lens->Model) != 0)
        at++;
    if (at < list->count && rank(list->best[at]) >= rank(c))
        return;
    list->count += at == list->count && at < SHORTLIST;
    for (; at > 0 && rank(list->best[at - 1]) < rank(c); at--)
        list->best[at] = list->best[at - 1];
    list->best[at] = c;
}

/* How far out a lens draws the corners of a picture, at the nearest measured focal length. */
static double bend_of(const lfLens *lens, double focal_length)
{
    const lfLensCalibDistortion *nearest = NULL;
    for (lfLensCalibDistortion **each = lens->CalibDistortion; each && *each; each++)
        if (!nearest || fabs((*each)->Focal - focal_length) < fabs(nearest->Focal - focal_length))
            nearest = *each;
    if (!nearest)
        return 0;
    const calo_distortion distortion = calo_distortion_from_lensfun(nearest);
    return calo_distort(&distortion, (calo_point){hypot(lens->AspectRatio, 1), 0}).x;
}

/* Of lenses that fit equally well, the most typical goes first: it is least wrong for the rest. */
static void break_tie(shortlist *list, double focal_length)
{
    int tied = 0, typical = 0;
    double bends[SHORTLIST] = {0}, sum = 0;
    for (; tied < list->count && rank(list->best[tied]) == rank(list->best[0]); tied++)
        sum += bends[tied] = bend_of(list->best[tied].lens, focal_length);
    for (int i = 1; i < tied; i++)
        if (fabs(bends[i] - sum / tied) < fabs(bends[typical] - sum / tied) - 1e-9)
            typical = i;
    const candidate first = list->best[0];
    list->best[0] = list->best[typical];
    list->best[typical] = first;
}

/* Those from `first` on that fit as well as the best does. */
static const char *list_names(const shortlist *list, int first, char *text, size_t size)
{
    for (int i = first; i < list->count && list->best[i].fits == list->best[0].fits; i++)
        calo_append(text, size, "%s'%s'", text[0] ? ", " : "", list->best[i].lens->Model);
    return text;
}

calo_status calo_match_lens(calo_context *ctx, const calo_catalogue *catalogue,
                            const calo_wanted_lens *wanted, const lfLens **lens)
{
    const words asked = lens_words(wanted->name);
    if (asked.count == 0 && !has_fixed_lens(wanted->camera) && !wanted->typed)
        return calo_fail(ctx, CALO_BAD_INPUT, "its EXIF names no lens; name one with --lens");
    shortlist list = {0};
    for (const lfLens *const *entry = catalogue->lenses; *entry; entry++) {
        const candidate c = judge(catalogue, wanted, &asked, *entry);
        if (c.lens)
            offer(&list, c);
    }

    char names[1024] = "";
    const calo_status refusal = wanted->typed ? CALO_BAD_USAGE : CALO_BAD_INPUT;
    if (list.count == 0 && asked.count == 0 && !wanted->typed)
        return calo_fail(ctx, refusal,
                         "Lensfun has no data on this camera's lens; name one like it with --lens");
    if (list.count == 0)
        return calo_fail(ctx, refusal,
                         "Lensfun does not know the lens '%s'; name one like it with --lens",
                         wanted->name);
    if (!list.best[0].fits && compare_names(&asked, list.best[0].lens).fits)
        return calo_fail(
            ctx, refusal,
            "no lens like '%s' fits this camera at %g mm; the nearest for --lens are %s",
            wanted->name, wanted->focal_length, list_names(&list, 0, names, sizeof names));
    if (!list.best[0].fits)
        return calo_fail(ctx, refusal,
                         "Lensfun does not know the lens '%s'; the nearest for --lens are %s",
                         wanted->name, list_names(&list, 0, names, sizeof names));
    break_tie(&list, wanted->focal_length);
    *lens = list.best[0].lens;
    if (list.best[0].exact || list.count == 1 || !list.best[1].fits)
        return CALO_OK;
    if (wanted->typed)
        return calo_fail(ctx, refusal, "--lens '%s' fits several lenses; choose from %s",
                         wanted->name, list_names(&list, 0, names, sizeof names));
    calo_report(ctx, CALO_NOTICE, "taking the lens '%s' to be '%s'; --lens could also name %s",
                wanted->name, (*lens)->Model, list_names(&list, 1, names, sizeof names));
    return CALO_OK;
}
