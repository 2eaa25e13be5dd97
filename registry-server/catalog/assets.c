/* Answers /assets/NAME. */
#include "registry-server/catalog/assets.h"
#include "format/support/embed.h"
#include "format/support/sha256.h"

SW_EMBEDDED(catalog_css);
SW_EMBEDDED(catalog_js);
SW_EMBEDDED(favicon_svg);

static const struct {
    const char *name, *content_type;
    const sw_str *bytes;
} ASSETS[] = {
    {"catalog.css", "text/css; charset=utf-8", &sw_data_catalog_css},
    {"catalog.js", "text/javascript; charset=utf-8", &sw_data_catalog_js},
    {"favicon.svg", "image/svg+xml", &sw_data_favicon_svg},
};

const char *assets_version(http_site *site)
{
    static const char key[] = "version of the assets";
    if (!http_site_find(site, key)) {
        sw_hasher hasher;
        sw_hasher_start(&hasher);
        for (size_t i = 0; i < SW_COUNT(ASSETS); i++)
            sw_hasher_add(&hasher, ASSETS[i].bytes->data, ASSETS[i].bytes->length);
        const sw_digest digest = sw_hasher_finish(&hasher);
        http_site_keep(site, key, sw_format("%.12s", sw_digest_hex(&digest).text), free);
    }
    return http_site_find(site, key);
}

bool assets_serve(http_exchange *exchange, sw_error **err)
{
    for (size_t i = 0; i < SW_COUNT(ASSETS); i++) {
        if (!sw_equal(exchange->rest, ASSETS[i].name))
            continue;
        exchange->content_type = ASSETS[i].content_type;
        sw_buf_add(&exchange->body, *ASSETS[i].bytes);
        /* During an upgrade, a replica may be asked for another's version. */
        if (sw_equal(http_query(exchange, "v"), assets_version(exchange->site)))
            http_add_header(exchange, "Cache-Control", "max-age=31536000, immutable");
        return true;
    }
    return sw_error_raise(err, SW_FAILED, "not_found", "there is nothing at `%s`", exchange->path);
}
