#include "lettering.h"

#include <math.h>

/* In the units of the grid that the glyphs are drawn on. */
static const double glyph_width = 4, advance = 5.6, line_pitch = 11.5, above_capitals = 2.5;
static const double pen_radius = 0.38;

/* Strokes of a pen, parted by blanks. A stroke is a run of points, each two digits: 0 to 4 across,
 * then 0 to 8 down. Capitals start at 0 and small letters at 2, and the baseline is at 6. */
static const char *const glyphs[128] = {
    [' '] = "",
    ['!'] = "2024 2626",
    ['"'] = "1012 3032",
    ['#'] = "1016 3036 0242 0444",
    ['$'] = "4111021333443505 2026",
    ['%'] = "0640 0010110100 3545463635",
    ['&'] = "46120110203121030405162644",
    ['\''] = "2022",
    ['('] = "30111537",
    [')'] = "10313517",
    ['*'] = "2125 0244 0442",
    ['+'] = "2125 0343",
    [','] = "252617",
    ['-'] = "1333",
    ['.'] = "2626",
    ['/'] = "0640",
    ['0'] = "103041453616050110",
    ['1'] = "112026 1636",
    ['2'] = "01103041420646",
    ['3'] = "01103041423323 334445361605",
    ['4'] = "36300444",
    ['5'] = "400002324345361605",
    ['6'] = "30200205163645443303",
    ['7'] = "004016",
    ['8'] = "13020110304142331304051636454433",
    ['9'] = "16264441301001021343",
    [':'] = "2222 2626",
    [';'] = "2222 252617",
    ['<'] = "410345",
    ['='] = "0242 0444",
    ['>'] = "014305",
    ['?'] = "01103041422324 2626",
    ['@'] = "3432121444413010010516 1636",
    ['A'] = "062046 1434",
    ['B'] = "06003041423303 3344453606",
    ['C'] = "4130100105163645",
    ['D'] = "00062644422000",
    ['E'] = "40000646 0333",
    ['F'] = "400006 0333",
    ['G'] = "41301001051636454323",
    ['H'] = "0006 4046 0343",
    ['I'] = "1030 2026 1636",
    ['J'] = "4045361605",
    ['K'] = "0006 4004 1346",
    ['L'] = "000646",
    ['M'] = "0600244046",
    ['N'] = "06004640",
    ['O'] = "103041453616050110",
    ['P'] = "06003041423303",
    ['Q'] = "103041453616050110 2447",
    ['R'] = "06003041423303 2346",
    ['S'] = "413010010213334445361605",
    ['T'] = "0040 2026",
    ['U'] = "000516364540",
    ['V'] = "002640",
    ['W'] = "0016223640",
    ['X'] = "0046 4006",
    ['Y'] = "002340 2326",
    ['Z'] = "00400646",
    ['['] = "30101737",
    ['\\'] = "0046",
    [']'] = "10303717",
    ['^'] = "122032",
    ['_'] = "0747",
    ['`'] = "1021",
    ['a'] = "12324346 441405163645",
    ['b'] = "0006 0312324345361605",
    ['c'] = "4332120305163645",
    ['d'] = "4046 4332120305163645",
    ['e'] = "044443321203051636",
    ['f'] = "40302126 1242",
    ['g'] = "42473818 4332120305163645",
    ['h'] = "0006 0312324346",
    ['i'] = "122226 1636 2020",
    ['j'] = "2232372818 3030",
    ['k'] = "0006 4205 2446",
    ['l'] = "10202536",
    ['m'] = "0206 03122326 23324346",
    ['n'] = "0206 0312324346",
    ['o'] = "123243453616050312",
    ['p'] = "0208 0312324345361605",
    ['q'] = "4248 4332120305163645",
    ['r'] = "1216 143242",
    ['s'] = "4212031434453606",
    ['t'] = "10152636 0232",
    ['u'] = "0205163645 4246",
    ['v'] = "022642",
    ['w'] = "0216233642",
    ['x'] = "0246 4206",
    ['y'] = "0226 421808",
    ['z'] = "02420646",
    ['{'] = "30212213242637",
    ['|'] = "2027",
    ['}'] = "10212233242617",
    ['~'] = "04133443",
};
static const char unknown_glyph[] = "0242460602";

typedef struct point {
    double x, y;
} point;

static double distance_to_line(point at, point from, point to)
{
    const point along = {to.x - from.x, to.y - from.y}, away = {at.x - from.x, at.y - from.y};
    const double square = along.x * along.x + along.y * along.y;
    const double share =
        square > 0 ? fmin(fmax((away.x * along.x + away.y * along.y) / square, 0), 1) : 0;
    return hypot(away.x - share * along.x, away.y - share * along.y);
}

static point point_at(const char *digits)
{
    return (point){digits[0] - '0', digits[1] - '0'};
}

static double distance_to_glyph(point at, const char *glyph)
{
    double least = INFINITY;
    for (const char *digits = glyph; *digits; digits += digits[2] == ' ' ? 3 : 2)
        if (digits[2] && digits[2] != ' ')
            least = fmin(least, distance_to_line(at, point_at(digits), point_at(digits + 2)));
    return least;
}

/* `unit` is in pixels. A pixel is inked by the share of it that the pen covers. */
static void draw_glyph(const calo_image *sheet, const char *glyph, point origin, double unit,
                       area box)
{
    const int left = (int)fmax(box.x, origin.x - unit - 1);
    const int right = (int)fmin(box.x + box.width, origin.x + advance * unit + 1);
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = left; x < right; x++) {
            const point at = {(x + 0.5 - origin.x) / unit, (y + 0.5 - origin.y) / unit};
            const double outside = (distance_to_glyph(at, glyph) - pen_radius) * unit;
            const double paper = fmin(fmax(outside + 0.5, 0), 1);
            for (int c = 0; c < 3; c++) {
                uint8_t *sample = picture_row(sheet, y) + 3 * x + c;
                *sample = (uint8_t)lround(*sample * paper);
            }
        }
}

/* Whether a byte of UTF-8 starts a character. */
static bool is_leading(char byte)
{
    return ((uint8_t)byte & 0xc0) != 0x80;
}

void draw_text(const calo_image *sheet, const char *text, area box)
{
    int count = 0;
    for (const char *at = text; *at; at++)
        count += is_leading(*at);
    const double unit = fmin(box.height / line_pitch, box.width / (advance * (count + 1)));
    const double width = unit * (advance * (count - 1) + glyph_width);
    point origin = {box.x + (box.width - width) / 2,
                    box.y + (box.height - unit * line_pitch) / 2 + unit * above_capitals};
    for (; *text; text++) {
        const uint8_t code = (uint8_t)*text;
        if (!is_leading(*text))
            continue;
        draw_glyph(sheet, code < COUNT(glyphs) && glyphs[code] ? glyphs[code] : unknown_glyph,
                   origin, unit, box);
        origin.x += unit * advance;
    }
}
