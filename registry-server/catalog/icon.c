/* Draws icons and tiles as SVG, whose `fill` gives an author's colour with no inline style. */
#include "registry-server/catalog/icon.h"
#include "format/name.h"
#include "format/support/codec.h"
#include "format/support/embed.h"
#include "format/support/html.h"
#include "format/support/sha256.h"
#include <ctype.h>

SW_EMBEDDED(icons_tsv);

enum { LIGHT_TILE_BRIGHTNESS = 150 }; /* Of 255. A brighter tile gets a dark glyph. */

typedef struct {
    unsigned char red, green, blue;
} rgb;

static const struct {
    const char *names;
    rgb value;
} COLORS[] = {
    {"blue", {37, 99, 216}},
    {"indigo navy", {79, 70, 200}},
    {"violet", {124, 64, 214}},
    {"purple", {147, 56, 190}},
    {"pink fuchsia magenta", {190, 48, 132}},
    {"rose", {200, 44, 88}},
    {"red", {198, 52, 48}},
    {"orange", {196, 86, 22}},
    {"amber yellow gold brown", {164, 110, 12}},
    {"green lime", {46, 130, 58}},
    {"emerald", {14, 132, 96}},
    {"teal", {14, 124, 126}},
    {"cyan sky", {16, 118, 164}},
    {"gray grey slate black", {84, 96, 114}},
};

static bool is_among(const char *name, sw_str names)
{
    for (sw_str known; name && sw_str_next(&names, ' ', &known);)
        if (sw_str_is_ignoring_case(known, name))
            return true;
    return false;
}

static sw_str find_stroke(const char *name)
{
    sw_str rest = sw_data_icons_tsv;
    for (sw_str line; name && sw_str_next_line(&rest, &line);) {
        sw_str names;
        sw_str stroke;
        if (sw_str_cut(line, '\t', &names, &stroke) && is_among(name, names))
            return stroke;
    }
    return SW_STR("");
}

static rgb choose_color(const char *name, const char *color)
{
    sw_str hex = sw_str_from(color);
    rgb value;
    if (sw_str_take_prefix(&hex, "#") && hex.length == 3) {
        const char doubled[] = {hex.data[0], hex.data[0], hex.data[1], hex.data[1], hex.data[2], hex.data[2]};
        if (sw_hex_decode((sw_str){doubled, sizeof(doubled)}, &value, sizeof(value)))
            return value;
    }
    if (sw_hex_decode(hex, &value, sizeof(value)))
        return value;
    for (size_t i = 0; i < SW_COUNT(COLORS); i++)
        if (is_among(color, sw_str_from(COLORS[i].names)))
            return COLORS[i].value;
    return COLORS[sw_sha256(sw_str_from(name)).bytes[0] % SW_COUNT(COLORS)].value;
}

void icon_write(sw_buf *out, const char *name)
{
    const sw_str stroke = find_stroke(name);
    SW_HTML(out, "<svg class=\"icon\" viewBox=\"0 0 24 24\" aria-hidden=\"true\"><path d=\"%.*s\"/></svg>",
            SW_STR_ARG(stroke));
}

static void put_initials(sw_buf *out, const char *name)
{
    const char *base = sw_name_base(name);
    const char *hyphen = strchr(base, '-');
    const char *second = hyphen ? hyphen + 1 : base + 1;
    const char initials[] = {(char)toupper((unsigned char)*base), (char)toupper((unsigned char)*second), '\0'};
    SW_HTML(out, "<text x=\"20\" y=\"25.5\">%s</text>", initials);
}

void icon_write_tile(sw_buf *out, const char *name, const char *icon, const char *color)
{
    const rgb fill = choose_color(name, color);
    const bool is_light = (299 * fill.red + 587 * fill.green + 114 * fill.blue) / 1000 > LIGHT_TILE_BRIGHTNESS;
    char hex[2 * sizeof(fill) + 1];
    sw_hex_encode(&fill, sizeof(fill), hex);
    SW_HTML(out,
            "<svg class=\"tile%s\" viewBox=\"0 0 40 40\" aria-hidden=\"true\">"
            "<rect width=\"40\" height=\"40\" rx=\"10\" fill=\"#%s\"/>",
            is_light ? " light" : "", hex);
    const sw_str stroke = find_stroke(icon);
    if (stroke.length > 0)
        SW_HTML(out, "<path transform=\"translate(8 8)\" d=\"%.*s\"/>", SW_STR_ARG(stroke));
    else
        put_initials(out, name);
    SW_HTML_MARKUP(out, "</svg>");
}
