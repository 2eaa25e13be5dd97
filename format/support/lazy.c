/* The one place that loads a library at run time. */
#include "format/support/lazy.h"
#include <dlfcn.h>

void *sw_lazy_preload(const char *soname)
{
    return dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
}

const char *sw_lazy_bind(const char *soname, const sw_lazy_symbol *symbols, size_t count, void *table)
{
    void *library = sw_lazy_preload(soname);
    if (!library)
        return sw_strdup(dlerror());
    for (size_t i = 0; i < count; i++) {
        void *function = dlsym(library, symbols[i].name);
        if (!function)
            return sw_format("it has no function `%s`", symbols[i].name);
        memcpy((char *)table + symbols[i].offset, &function, sizeof function);
    }
    return NULL;
}

bool sw_lazy_check(const char *soname, const char *failure, sw_error **err)
{
    if (!failure)
        return true;
    sw_error_raise(err, SW_FAILED, "missing_library", "cannot load `%s`: %s", soname, failure);
    return sw_error_hint(err, "install the system package that provides it");
}
