/* GnuTLS comes along with libcurl for protocols that we never use, and would spend half a millisecond starting. This is
 * what its GNUTLS_SKIP_GLOBAL_INIT defines; whatever needs GnuTLS still starts it. Only a program may decide so. */

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__attribute__((visibility("default"), used, retain)) int _gnutls_global_init_skip(void)
{
    return 1;
}
